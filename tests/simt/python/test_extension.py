"""A CUDA extension, built by torch's own tools with no GPU."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    source = Path(__file__).with_name("extension.cu")
    (folder / "setup.py").write_text(f"""
import setuptools, torch
from torch.utils import cpp_extension

assert torch.cuda.is_available()
# A toolkit may lack the headers of the libraries that torch's own name.
headers = torch.__path__[0] + "/../nvidia/cu13/include"
flags = {{"cxx": [], "nvcc": ["-Xcompiler", "-idirafter," + headers]}}
extension = cpp_extension.CUDAExtension("example", [{str(source)!r}], extra_compile_args=flags)
setuptools.setup(ext_modules=[extension], cmdclass={{"build_ext": cpp_extension.BuildExtension}})
""")
    build = [sys.executable, "setup.py", "build_ext", "-i"]
    subprocess.run(
        [sys.executable, "-m", "shapefuzz", "simt", "--", *build], cwd=folder, check=True
    )
    return f"""\
import torch
import shapefuzz as sf

torch.ops.load_library({str(next(folder.glob("example*.so")))!r})
SIGNATURE = "x: f32[B,L] contiguous"

def find(mistake, signature=SIGNATURE, **options):
    options = {{"cases": 60, "explain_time": 0, "fail_fast": True, "device": "simt", **options}}
    result = sf.find(lambda x: torch.ops.example.row_sums(x, mistake), signature, **options)
    return result.findings + result.known
"""


def test_a_search_needs_no_command_around_it(python, start):
    code = """
        assert find(0, ref=lambda x: x.sum(1)) == []
        (finding,) = find(1, ref=lambda x: x.sum(1))
        print(finding.cause, finding.dims, finding.message)
    """
    output = python([start, code], under_simt=False)
    assert (
        "out-of-bounds {'B': 1, 'L': 1} a read of 4 bytes reaches x[0, 1], one past the end"
        in output
    )
    assert (
        "in kernel row_sums_kernel\nread by block (0,0,0) thread (1,0,0) at extension.cu:" in output
    )


def test_a_tensor_that_the_extension_made_is_named_by_its_place(python, start):
    output = python([start, "print(find(4)[0].message)"])
    assert "a write of 4 bytes reaches (argument 2)[1], one past the end of [1]" in output


def test_a_kernel_on_the_wrong_stream_gives_a_wrong_result(python, start):
    code = """
        def on_side_stream(mistake):
            def sums(x):
                side = torch.cuda.Stream()
                side.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(side):
                    result = torch.ops.example.row_sums(x, mistake) + 0
                torch.cuda.current_stream().wait_stream(side)
                return result

            options = {"device": "simt", "cases": 20, "explain_time": 0}
            return sf.find(sums, SIGNATURE, ref=lambda x: x.sum(1), **options)

        assert on_side_stream(0).findings == []
        assert on_side_stream(2).findings[0].dims["L"] == 1
    """
    python([start, code])


def test_an_unsigned_index_that_wraps_is_found_stored_and_replayed(python, start, tmp_path):
    code = """
        import resource

        huge = SIGNATURE + "; B in 1..2097152; L in 4096..4096"
        assert find(0, huge, props=[sf.no_index_overflow()]) == []
        (finding,) = find(3, huge, props=[sf.no_index_overflow()], out="out")
        assert (finding.cause, finding.dims["B"]) == ("index-overflow", 2**20 + 1), finding
        print(finding.message)
        (again,) = find(3, huge, props=[sf.no_index_overflow()], corpus="out/findings", cases=1)
        assert again.dims == finding.dims
        assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 2 << 20
    """
    assert "is meant for x[1048576, 0] goes to x[0, 0]" in python([start, code])


def test_a_suite_goes_on_after_a_fault_and_the_command_fails(python, start):
    code = """
        import contextlib

        def test_swallows_the_error():
            with contextlib.suppress(RuntimeError):
                torch.ops.example.row_sums(torch.ones(4, 128).cuda(), 1).cpu()

        def test_is_right():
            assert torch.ops.example.row_sums(torch.ones(2, 3).cuda(), 0).tolist() == [3, 3]
    """
    output = python([start, code], arguments=["-m", "pytest", "-q", "script.py"], status=1)
    assert "2 passed" in output
    assert "simt: out-of-bounds: a read of 4 bytes reaches byte 2048 of argument 1" in output
    assert "in script.py::test_swallows_the_error" in output
