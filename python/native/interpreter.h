// Python, as the runner's backend and host. shapefuzz/_worker.py does the part that needs torch.
#pragma once

#include <optional>

#include "fuzz/property/registry.h"
#include "fuzz/simt/cases.h"
#include "fuzz/workers/fuzzer.h"
#include "fuzz/workers/settings.h"
#include "python/native/errors.h"

namespace sf::python {

/// While one lives, it is the current backend.
class Interpreter final : public runner::Backend, public runner::Host {
 public:
  explicit Interpreter(py::object worker);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() override;

  std::string torch_version() const override;
  std::optional<std::vector<std::string>> statements_in(const std::string& trace) override;
  void open(const runner::Device& device, int worker) override;
  void trace_kernels(const std::function<void(uint64_t)>& add) override;
  void start_operator_log() override;
  std::vector<explain::OperatorCall> take_operator_log() override;
  void before_case() override;
  void after_case() override;
  bool take_guard_hit() override;
  bool has_another_round() override;
  std::string leave_rounds() override;
  bool allows_tf32() override;
  void without_tf32(const std::function<void()>& work) override;
  std::string take_trace() override;
  std::optional<runner::Thrown> read(const std::exception& error) const override;

  int fork() override;
  void tick() override;
  std::optional<std::vector<Property>> load() override;
  std::vector<std::string> trace_guards(const std::function<void()>& run,
                                        bool wants_fake_tensors) override;

 private:
  py::object worker_;
  py::object before_case_;
  py::object watch_;
  py::object after_case_;
  runner::Backend& outer_;
  /// Null on another device.
  const simt::Control* simt_ = nullptr;
  bool is_on_gpu_ = false;
};

/// Of the runtime that _simt.py has had preloaded. Throws CannotRun without it.
const simt::Control& simt_control();

/// From a list of pairs of an id and a Contract, as runner::named takes them.
std::vector<Property> properties_of(const py::handle& contracts);

/// Guided by Python's branches, which shapefuzz/_coverage.py counts.
const runner::Fuzzer& fuzzer();

}  // namespace sf::python
