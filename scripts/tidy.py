"""Usage, from the project's root: tidy.py BUILD_DIR FILE...

Runs clang-tidy on the files that have not passed with the same headers, checks and environment.
Parsing the libraries' headers is most of the time, so the files of a folder are first read as one.
"""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(sys.argv[1])
STAMPS = Path(os.environ["SHAPEFUZZ_CACHE"], "tidy")
# A template is parsed only where it is used, and of LibTorch's operators only those included.
LAZILY = ["-fdelayed-template-parsing", "-Wno-everything", "-DAT_PER_OPERATOR_HEADERS"]
# The name that a using-declaration or a namespace alias brings in.
BROUGHT_IN = re.compile(r"^(?:using [\w:]+::|namespace )(\w+)(?: = [\w:]+)?;", re.MULTILINE)


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def flags_of_the_build():
    """Every definition and include folder of the build, which together serve any C++ file."""
    flags = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        compiler, *words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        for word in words:
            if word.startswith(("-D", "-I", "-isystem", "-std=", "-fopenmp")):
                flags.setdefault(word.partition("=")[0], word)
    # clang-tidy finds the standard library by the compiler's path.
    return [compiler, *flags.values()]


def inputs_of(file):
    """The file and the project's headers in it. The environment stands for all other headers."""
    command = "clang++ -x c++ -std=c++20 -nostdinc -nostdinc++ --no-default-config -M -MG -w -I."
    folders = [f"-I{folder}/include" for folder in ("fuzz", "properties", "targets")]
    names = output_of(*command.split(), *folders, file).split()
    return sorted(path for path in set(map(Path, names)) if path.is_file())


def stamp_of(file):
    key = hashlib.sha256(f"{file} {FLAGS[0]} {shutil.which('clang-tidy')}".encode())
    for path in (Path(".clang-tidy"), *inputs_of(file)):
        key.update(path.read_bytes())
    return STAMPS / key.hexdigest()


def cuda_flags(scratch):
    """The host's pass, in which clang reads the kernels too."""
    nvcc = re.search(r"SHAPEFUZZ_NVCC:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    root = Path(nvcc).resolve().parents[1]
    toolkit = next(root.glob("targets/*/include/cuda.h"), root / "include/cuda.h").parents[1]
    # clang's own headers include this one of cuRAND's, and use nothing from it.
    (scratch / "curand_mtgp32_kernel.h").touch()
    # torch's own includes those of cuBLAS and cuSPARSE, which the environment lacks.
    (scratch / "ATen/cuda").mkdir(parents=True)
    (scratch / "ATen/cuda/CUDAContext.h").write_text("#include <c10/cuda/CUDAStream.h>\n")
    folders = [
        f"-I{scratch}",
        f"-isystem{toolkit}/include/cccl",
        "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE",
    ]
    host = ["--cuda-host-only", "-nocudalib", "--cuda-gpu-arch=sm_86", "-DSHAPEFUZZ_SIMT"]
    return ["-xcuda", f"--cuda-path={toolkit}", *host, *folders]


def complaints_about(file, scratch):
    arguments = [*FLAGS, *(cuda_flags(scratch) if file.suffix == ".cu" else []), str(file)]
    entry = {"directory": str(Path.cwd()), "file": str(file), "arguments": arguments}
    (scratch / "compile_commands.json").write_text(json.dumps([entry]))
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", "-p", scratch, file]
    command += [f"--extra-arg={flag}" for flag in LAZILY]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    return run.stdout + run.stderr if run.returncode else ""


def suspects_among(files, scratch):
    """Reads the files as one, and returns those that may have a fault or a name that clashes."""
    # Pasted and not included, since some checks look only at the main file. The #undef starts
    # readability-duplicate-include afresh.
    texts = {file: f"#undef NEXT_FILE\n{file.read_text()}\n" for file in files}
    owners = [file for file, text in texts.items() for _ in range(text.count("\n"))]
    unit = scratch / "unit.cpp"
    unit.write_text("".join(texts.values()))
    if complaints := complaints_about(unit, scratch):
        lines = re.findall(r"/unit\.cpp:(\d+):\d+: error", complaints)
        return {owners[int(line) - 1] for line in lines} or set(files)
    return set()


def has_a_name_only_once(file):
    """In a unit, another file's use of that name would hide that this one does not use it."""
    text = re.sub(r"//.*|#include.*", "", file.read_text())
    return any(len(re.findall(rf"\b{name}\b", text)) == 1 for name in BROUGHT_IN.findall(text))


def passes(files):
    """Only a file that was read alone can fail, so every complaint has its true file and line."""
    with tempfile.TemporaryDirectory() as scratch:
        if len(files) == 1:
            if complaints := complaints_about(files[0], Path(scratch)):
                print(complaints, file=sys.stderr)
                return False
        elif suspects := suspects_among(files, Path(scratch)):
            others = [file for file in files if file not in suspects]
            groups = [others, sorted(suspects)] if others else [[file] for file in files]
            return sum(map(passes, groups)) == len(groups)
    for file in files:
        stamps[file].touch()
    return True


FLAGS = flags_of_the_build()
STAMPS.mkdir(parents=True, exist_ok=True)
jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
with ThreadPoolExecutor(jobs) as pool:
    sources = [Path(name) for name in sys.argv[2:] if name.endswith((".cpp", ".cu"))]
    stamps = dict(zip(sources, pool.map(stamp_of, sources), strict=True))
    units = defaultdict(list)
    for source in sources:
        if not stamps[source].exists():
            is_alone = source.suffix == ".cu" or has_a_name_only_once(source)
            units[source if is_alone else source.parent].append(source)
    sys.exit(sum(pool.map(passes, units.values())) < len(units))
