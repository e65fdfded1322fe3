"""The outside CUDA extensions, and how to build them from their unchanged sdists."""

import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    #: Switches that the package's own setup.py reads.
    environment: Mapping[str, str] = field(default_factory=dict)
    #: A module that compiles the kernels when it is first imported.
    builds_on_import: str | None = None

    @property
    def subjects_module(self) -> str:
        """The module that has the package's `SUBJECTS`."""
        return "extensions." + self.name.replace("-", "_")

    def is_installed(self) -> bool:
        try:
            return metadata.version(self.name) == self.version
        except metadata.PackageNotFoundError:
            return False


PACKAGES = [
    Package("bitexact", "0.1.3"),
    Package("chamferdist", "1.0.3"),
    Package("nerfacc", "0.5.3"),
    Package("pointops-yoda", "0.0.0.post2"),
    Package("qtorch", "0.3.0", builds_on_import="qtorch.quant"),
    Package("spatial-correlation-sampler", "0.5.0"),
    # The CUDA build has the CPU path too.
    Package("torch-scatter", "2.1.2", {"FORCE_ONLY_CUDA": "1"}),
    Package("torchsort", "0.1.10"),
    Package("warp-rnnt", "0.7.0"),
]


def _python_under_simt(package: Package, *arguments: str) -> None:
    # torch looks for ninja on the PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        [sys.executable, "-m", "shapefuzz", "simt", "--", sys.executable, *arguments],
        env={**os.environ, **package.environment, "PATH": path},
        check=True,
    )


def install_missing() -> None:
    """Builds, into the running Python's environment, each package that it lacks."""
    for package in PACKAGES:
        if not package.is_installed():
            # A cached wheel may have been built without simt, and so without PTX.
            pip = ["-m", "pip", "install", "--no-cache-dir", "--no-build-isolation", "--no-deps"]
            source = ["--no-binary", package.name, f"{package.name}=={package.version}"]
            _python_under_simt(package, *pip, *source)
        if package.builds_on_import:
            _python_under_simt(package, "-c", f"import {package.builds_on_import}")
