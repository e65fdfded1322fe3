#include "fuzz/simt/backend.h"

#include "fuzz/property/errors.h"
#include "fuzz/property/trial.h"
#include "fuzz/simt/cases.h"

namespace sf::simt {
namespace {

class SimtBackend final : public runner::Backend {
 public:
  explicit SimtBackend(runner::Backend& host) : host_(host) {}

  std::string torch_version() const override { return host_.torch_version(); }

  void open(const runner::Device& device, int worker) override {
    if (device.is_gpu) {
      throw runner::CannotRun("--device cuda: this program runs its kernels on the CPU");
    }
    host_.open(runner::cpu, worker);
    control_.open(runner::restart_timeout);
  }

  void trace_kernels(const std::function<void(uint64_t)>& add) override {
    trace_branches(control_, add);
  }

  void start_operator_log() override { host_.start_operator_log(); }
  std::vector<explain::OperatorCall> take_operator_log() override {
    return host_.take_operator_log();
  }

  void before_case() override { host_.before_case(); }

  void after_case() override {
    host_.after_case();
    judge_case(control_);
  }

  bool allows_tf32() override { return host_.allows_tf32() || control_.has_used_tf32(); }
  void without_tf32(const std::function<void()>& work) override {
    simt::without_tf32(control_, [&] { host_.without_tf32(work); });
  }

  std::optional<runner::Thrown> read(const std::exception& error) const override {
    std::optional<runner::Thrown> thrown = host_.read(error);
    // The fault behind a CUDA error is reported after the case, and this device then recovers.
    if (thrown) thrown->spoils_device = false;
    return thrown;
  }

 private:
  runner::Backend& host_;
  const Control& control_ = *shapefuzz_simt_control();
};

}  // namespace

runner::Backend& backend(runner::Backend* host) {
  static runner::Backend plain;
  static SimtBackend instance(host != nullptr ? *host : plain);
  return instance;
}

}  // namespace sf::simt
