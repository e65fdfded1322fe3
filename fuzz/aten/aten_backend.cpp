#include "fuzz/aten/aten_backend.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/AutogradState.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <c10/util/ScopeExit.h>
#include <torch/version.h>

#include <cstdlib>
#include <cstring>

#include <shapefuzz/aten.h>
#include <shapefuzz/device.h>
#include <shapefuzz/find.h>

#include "fuzz/aten/guarded_tensors.h"
#include "fuzz/property/errors.h"
#include "fuzz/tensor/tensor.h"

namespace sf {
namespace {

/// LibTorch's switches for computing float32 with fewer digits.
struct Switches {
  bool for_convolutions;
  bool for_products;
  bool is_medium;
};

/// LibTorch refuses to read these once a program has used its switches for single operators. Such a
/// program has chosen its precision, and states its tolerance.
std::optional<Switches> read_switches() {
  try {
    const at::Float32MatmulPrecision products = at::globalContext().float32MatmulPrecision();
    return Switches{.for_convolutions = at::globalContext().allowTF32CuDNN(),
                    .for_products = products != at::Float32MatmulPrecision::HIGHEST,
                    .is_medium = products == at::Float32MatmulPrecision::MEDIUM};
  } catch (const c10::Error&) {
    return std::nullopt;
  }
}

void set_switches(const Switches& switches) {
  const char* lowered = switches.is_medium ? "medium" : "high";
  at::globalContext().setAllowTF32CuDNN(switches.for_convolutions);
  at::globalContext().setFloat32MatmulPrecision(switches.for_products ? lowered : "highest");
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

  /// Convolutions on a GPU do by default, and matrix products once they are asked to.
  bool allows_tf32() override {
    const std::optional<Switches> now = read_switches();
    return now && (now->for_products || (now->for_convolutions && device_name() == "cuda"));
  }

  void without_tf32(const std::function<void()>& work) override {
    const std::optional<Switches> before = read_switches();
    const auto restore = c10::make_scope_exit([&] {
      if (before) set_switches(*before);
    });
    if (before) set_switches({});
    work();
  }

  bool take_guard_hit() override { return guarded_ && guarded_->take_hit(); }

  std::optional<runner::Thrown> read(const std::exception& error) const override {
    const auto* torch_error = dynamic_cast<const c10::Error*>(&error);
    if (torch_error == nullptr) {
      // A kernel's own launcher reports in an exception of its own.
      if (std::strstr(error.what(), "CUDA error") == nullptr) return std::nullopt;
      return runner::Thrown{.message = error.what(), .is_refusal = false, .spoils_device = true};
    }
    // what() would spend milliseconds on a backtrace.
    const char* message = torch_error->what_without_backtrace();
    const tensor::ErrorKind kind = tensor::kind_of_error(
        message, dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr);
    return runner::Thrown{.message = message,
                          .is_refusal = kind.is_refusal,
                          .is_out_of_memory = kind.is_out_of_memory,
                          .spoils_device = kind.spoils_device,
                          .call_site = aten::last_call_site()};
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
