"""torch itself on simt, and the command around a program."""

START = "import copy, pytest, torch\nimport shapefuzz as sf\n"


def test_models_train_as_on_the_cpu(python):
    code = """
        class Model(torch.nn.Module):
            def __init__(self):
                super().__init__()
                nn = torch.nn
                depthwise = nn.Conv1d(5, 5, 3, padding=1, groups=5)
                self.first = nn.Sequential(nn.Embedding(9, 8), depthwise, nn.BatchNorm1d(5))
                self.attention = nn.TransformerEncoderLayer(8, 2, 8, dropout=0)
                self.lstm, self.gru = nn.LSTM(8, 8), nn.GRU(8, 8)

            def forward(self, tokens):
                hidden, _ = self.lstm(self.attention(self.first(tokens)))
                return self.gru(hidden)[0].log_softmax(-1).square().mean()

        def trained(model, tokens):
            optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
            for _ in range(3):
                model(tokens).backward()
                optimizer.step()
            return {name: one.cpu() for name, one in model.state_dict().items()}

        model, tokens = Model(), torch.randint(9, (3, 5))
        on_simt = trained(copy.deepcopy(model).cuda(), tokens.cuda())
        torch.testing.assert_close(on_simt, trained(model, tokens))

        x = torch.arange(4.0, device="cuda")
        with pytest.raises(RuntimeError, match="same device"):
            x + torch.ones(4)
        assert (x * torch.tensor(2.0))[[1, 3]].tolist() == [2, 6]
        assert torch.add(x, 1, out=torch.empty(0, device="cuda")).tolist() == [1, 2, 3, 4]
        assert torch.empty(2, device="cuda").isnan().all()
        draws = []
        for seed in (1, 1, 2):
            torch.manual_seed(seed)
            draws.append(torch.rand(2, 3, device="cuda").tolist())
        assert draws[0] == draws[1] != draws[2] != torch.rand(2, 3, device="cuda").tolist()

        # The backward pass has spoilt this process for forks.
        def on_device(x):
            assert x.is_cuda and sf.device().type == "cuda"
            return x.softmax(-1)

        checks = [sf.layout_independent(), sf.finite()]
        with pytest.warns(match="no kernel of yours was launched"):
            sf.check(on_device, "x: f32[B,C] grad", props=checks, device="simt", cases=10)
    """
    assert "simt: no kernel ran" in python([START, code])


def test_an_operator_that_the_new_interpreter_lacks_is_no_finding(python):
    code = """
        @torch.library.custom_op("mine::twice", mutates_args=())
        def twice(x: torch.Tensor) -> torch.Tensor:
            return x * 2

        with pytest.raises(RuntimeError, match="lacks the operator mine::twice"):
            sf.find(lambda x: torch.ops.mine.twice(x), "x: f32[B]", device="simt", cases=3)
    """
    python([START, code], under_simt=False)


def test_a_gpu_has_its_new_tensors_poisoned_and_guarded(python):
    """simt stands in for the GPU, with torch's own cache of memory."""
    start = "import os\ndel os.environ['PYTORCH_NO_CUDA_MEMORY_CACHING']\n"
    code = """
        def find(function):
            options = {"device": "cuda", "cases": 30, "explain_time": 0}
            result = sf.find(function, "x: f32[L]", ref=torch.clone, **options)
            return [(one.cause, one.dims["L"]) for one in result.findings]

        def copies(x, count, extra=0):
            y = torch.empty_like(x)
            y[:count] = x[:count]
            y.as_strided([extra], [1], len(x)).zero_()
            return y

        assert find(lambda x: x.new_empty(1).resize_(len(x)).copy_(x)) == []
        assert find(lambda x: copies(x, 6)) == [("reference", 7)]
        assert find(lambda x: copies(x, len(x), int(len(x) > 3))) == [("guard bytes", 4)]
    """
    python([start, START, code])


PROGRAM = r"""
#include <cstdio>
#include <cstdlib>
__global__ void fill(int* values) { values[threadIdx.x] = 1; }
int main(int count, char** words) {
  int* values;
  cudaMalloc(&values, 4 * sizeof(int));
  cudaStream_t stream = nullptr;
  if (count > 2) cudaStreamCreate(&stream);
  fill<<<1, atoi(words[1]), 0, stream>>>(values);
  if (count > 2) _Exit(0);
  if (cudaDeviceSynchronize() != cudaSuccess) exit(0);
  return 7;
}
"""


def test_a_program_keeps_its_status_unless_a_check_fires(simt, tmp_path, monkeypatch):
    def shell(command, status):
        return simt("sh", "-c", command, status=status)

    (tmp_path / "fill.cu").write_text(PROGRAM)
    assert "simt: 1 kernel ran, with no fault" in shell("nvcc -arch=sm_90 fill.cu && ./a.out 4", 7)
    assert "write by block (0,0,0) thread (4,0,0) at fill.cu:4" in shell("./a.out 5", 1)
    assert "ended before its launch of fill had finished" in shell("./a.out 5 leave", 3)
    monkeypatch.setenv("SHAPEFUZZ_SUPPRESS", "misaligned:fill, out-of-bounds:fill.cu:4")
    shell("./a.out 5", 7)
    monkeypatch.setenv("SHAPEFUZZ_SUPPRESS", "out-of-bound:fill")
    assert '"out-of-bound" cannot be suppressed' in shell("./a.out 5", 3)
    without_ptx = "NVCC_APPEND_FLAGS= nvcc -cudart shared fill.cu && ./a.out 4"
    assert "simt finds no PTX for the kernel fill" in shell(without_ptx, 3)
    assert "-cudart shared" in shell("NVCC_APPEND_FLAGS= nvcc fill.cu && ./a.out 4", 3)
