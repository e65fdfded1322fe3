#include "fuzz/aten/aten_backend.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/AutogradState.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/version.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include <shapefuzz/aten.h>
#include <shapefuzz/device.h>
#include <shapefuzz/find.h>

#include "fuzz/aten/call_site.h"
#include "fuzz/aten/guarded_tensors.h"
#include "fuzz/aten/operator_log.h"
#include "fuzz/aten/operator_trace.h"
#include "fuzz/aten/tf32.h"
#include "fuzz/property/errors.h"

namespace sf {
namespace {

bool mentions(std::string_view message, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return message.find(phrase) != std::string_view::npos;
  });
}

class AtenBackend final : public runner::Backend {
 public:
  std::string torch_version() const override { return TORCH_VERSION; }

  void open(const runner::Device& device, int worker) override {
    // Workers already fill the cores, and an OpenMP pool does not survive a fork.
    at::set_num_threads(1);
    aten::track_call_sites();
    if (device.is_cpu()) return;
    if (!at::hasCUDA()) {
      throw runner::CannotRun(
          at::globalContext().hasCUDART()
              ? "--device cuda: no GPU is usable; is there one, with a driver, in "
                "CUDA_VISIBLE_DEVICES?"
              : "--device cuda: no GPU can be used, because this LibTorch " TORCH_VERSION
                " was built without CUDA; `./run --cuda` sets up one that has it");
    }
    at::globalContext().lazyInitDevice(at::kCUDA);
    const c10::impl::VirtualGuardImpl devices(at::kCUDA);
    if (worker != runner::any_gpu) {
      devices.setDevice({at::kCUDA, static_cast<at::DeviceIndex>(worker % devices.deviceCount())});
    }
    after_case();
  }

  void trace_operators(const std::function<void(uint64_t)>& add) override {
    aten::trace_operators(add);
  }

  void start_operator_log() override { aten::start_operator_log(); }
  std::vector<explain::OperatorCall> take_operator_log() override {
    return aten::take_operator_log();
  }

  /// The seed is the same for every case, so that a case keeps its behaviour as it is shrunk.
  void before_case() override {
    c10::GradMode::set_enabled(true);
    reseed(at::kCPU);
    if (device().is_cpu()) return;
    reseed(device().type());
    // Autograd's own thread for a device would make its tensors without guards.
    c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
    // Guards would hide a read just outside a tensor from NVIDIA's tool, which this is set for.
    if (!guarded_ && std::getenv("PYTORCH_NO_CUDA_MEMORY_CACHING") == nullptr) {
      guarded_.emplace(device().type());
    }
  }

  void after_case() override {
    if (device().is_cpu()) return;
    const c10::impl::VirtualGuardImpl devices(device().type());
    devices.synchronizeDevice(devices.getDevice().index());
  }

  bool allows_tf32() override { return aten::allows_tf32(); }
  void without_tf32(const std::function<void()>& work) override { aten::without_tf32(work); }

  bool take_guard_hit() override { return guarded_ && guarded_->take_hit(); }

  std::optional<runner::Thrown> read(const std::exception& error) const override {
    const auto* torch_error = dynamic_cast<const c10::Error*>(&error);
    if (torch_error == nullptr) {
      // A kernel's own launcher reports in an exception of its own.
      if (!mentions(error.what(), {"CUDA error"})) return std::nullopt;
      return runner::Thrown{.message = error.what(), .is_refusal = false, .spoils_device = true};
    }
    // what() would spend milliseconds on a backtrace.
    runner::Thrown thrown{.message = torch_error->what_without_backtrace(),
                          .call_site = aten::last_call_site()};
    thrown.is_out_of_memory = dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr ||
                              mentions(thrown.message, {"DefaultCPUAllocator: "});
    thrown.spoils_device = mentions(
        thrown.message,
        {"CUDA error", "CUDA driver error", "CUBLAS_STATUS", "CUDNN_STATUS", "CUSOLVER_STATUS"});
    thrown.is_refusal =
        !thrown.is_out_of_memory && !thrown.spoils_device &&
        !mentions(thrown.message, {"INTERNAL ASSERT FAILED", "undefined Tensor", "undefined tensor",
                                   "UndefinedTensorImpl", "tensor does not have a device",
                                   "fork-based multiprocessing"});
    return thrown;
  }

 private:
  static void reseed(at::DeviceType type) {
    at::Generator generator = at::globalContext().defaultGenerator(type);
    const std::scoped_lock lock(generator.mutex());
    generator.set_current_seed(0);
  }

  std::optional<aten::GuardedTensors> guarded_;
};

}  // namespace

at::Device device() { return device_name() == "cuda" ? at::kCUDA : at::kCPU; }

runner::Backend& detail::tensor_backend() { return aten::backend(); }

runner::Backend& aten::backend() {
  static AtenBackend instance;
  return instance;
}

}  // namespace sf
