"""The direction of includes, as docs/architecture.md gives it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SUFFIXES = {".cpp", ".h", ".inc", ".cu", ".cuh"}

# A file may include those of its own row and of the rows above.
LAYERS = [
    ["fuzz/include"],
    ["fuzz/engine"],
    ["fuzz/tensor"],
    ["fuzz/explain"],
    ["fuzz/property"],
    ["fuzz/signature"],
    ["fuzz/checks"],
    ["fuzz/corpus"],
    ["fuzz/workers"],
    ["fuzz/search"],
    ["fuzz/run"],
    ["fuzz/report"],
    ["fuzz/embed"],
    ["fuzz/cli"],
    ["fuzz/simt"],
    ["fuzz/aten"],
    ["fuzz/cli/main.cpp"],
    ["properties"],
    ["targets"],
    ["python/native"],
]
WITH_TORCH = re.compile(r"fuzz/aten/|fuzz/include/|targets/(?!(.*/)?kernel/)")


def layer_of(path):
    rows = [(len(p), row) for row, ps in enumerate(LAYERS) for p in ps if path.startswith(p)]
    assert rows, f"{path} is in no layer"
    return max(rows)[1]


def resolve(include):
    """The path of one of our headers, or None."""
    for base in ["", "fuzz/include/", "properties/include/", "targets/include/"]:
        if (ROOT / base / include).is_file():
            return base + include
    return None


def breach(path, include):
    if re.match(r"(ATen|c10|torch)/", include):
        return None if WITH_TORCH.match(path) else "this folder is built without LibTorch"
    header = resolve(include)
    if header is None:
        return None
    if layer_of(header) > layer_of(path):
        return "it points down the layers"
    if "/include/" in path and "/include/" not in header:
        return "a public header needs one that is not installed"
    if path.startswith("properties/") and header.startswith("fuzz/") and "/include/" not in header:
        return "a domain has the public headers alone"
    if "/kernel/" in path and "/kernel/" not in header:
        return "the kernels use nothing of the harness"
    return None


def test_every_include_keeps_to_its_direction():
    includes = [
        (str(file.relative_to(ROOT)), include)
        for folder in ["fuzz", "properties", "targets", "python/native"]
        for file in (ROOT / folder).rglob("*")
        if file.suffix in SUFFIXES
        for include in re.findall(r'^#include ["<]([^">]+)', file.read_text(), re.MULTILINE)
    ]
    assert len(includes) > 1000
    assert [(*pair, breach(*pair)) for pair in includes if breach(*pair)] == []


@pytest.mark.parametrize(
    ("path", "include"),
    [
        ("fuzz/engine/node.cpp", "fuzz/corpus/json.h"),
        ("fuzz/workers/pool.cpp", "shapefuzz/collate.h"),
        ("properties/collate/reference.cpp", "ATen/ATen.h"),
        ("properties/collate/generator.cpp", "fuzz/engine/drawer.h"),
        ("targets/include/shapefuzz/contracts.h", "properties/collate/contract.h"),
        ("targets/collate/kernel/pad.cpp", "shapefuzz/array.h"),
    ],
)
def test_a_wrong_include_is_seen(path, include):
    assert breach(path, include)
