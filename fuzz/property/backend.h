// What the runner needs from a tensor library, without knowing it.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/explain/operators.h"
#include "fuzz/property/device.h"

namespace sf::runner {

struct Thrown {
  std::string type;
  std::string message;
  /// False for an internal assert or an undefined-tensor error.
  bool is_refusal = true;
  bool is_out_of_memory = false;
  /// The device is of no more use in this process.
  bool spoils_device = false;
  /// See Failure.
  uint64_t site = 0;
  uint64_t call_site = 0;
  std::string source_line;
};

inline constexpr int any_gpu = -1;

/// By itself it is the backend for properties that use no tensor library.
class Backend {
 public:
  virtual ~Backend() = default;

  /// For `requires`. Empty if there is no LibTorch.
  virtual std::string torch_version() const { return {}; }
  /// The source text at a Failure::trace: the user's innermost statement ("" for none), and then
  /// those of the libraries below it; an empty list if the user's source cannot be read. Nothing
  /// from a backend that has no traces.
  virtual std::optional<std::vector<std::string>> statements_in(const std::string& /*trace*/) {
    return std::nullopt;
  }

  // The rest run in a worker alone, because a device does not survive a fork.
  /// Throws CannotRun, with the reason. Living workers have different numbers, the lowest that
  /// there are, by which to spread over several GPUs. With `any_gpu`, the current one stays.
  virtual void open(const Device& device, int worker);
  /// From now on, gives `add` a hash of each way that a simulated kernel's branches go, and notes
  /// what they compare (comparisons.h).
  virtual void trace_kernels(const std::function<void(uint64_t)>& /*add*/) {}
  /// From now until they are taken, keeps the operators that are called.
  virtual void start_operator_log() {}
  virtual std::vector<explain::OperatorCall> take_operator_log() { return {}; }
  virtual void before_case() {}
  /// Waits for the device, so that an error belongs to the case that caused it.
  virtual void after_case() {}
  /// Whether a case that has passed is to run again, as it does for each configuration of an
  /// autotuner.
  virtual bool has_another_round() { return false; }
  /// After a case that has not passed: what set its last round apart, if anything.
  virtual std::string leave_rounds() { return {}; }
  /// Whether the library may compute float32 with fewer digits, as it does in TF32 on a GPU.
  virtual bool allows_tf32() { return false; }
  /// Runs `work` with that switched off.
  virtual void without_tf32(const std::function<void()>& work) { work(); }
  /// Whether the case wrote to the guard bytes of the library's own memory.
  virtual bool take_guard_hit() { return false; }
  /// The Failure::trace of the last exception since `before_case`.
  virtual std::string take_trace() { return {}; }
  /// Nothing for an exception that is not the library's own.
  virtual std::optional<Thrown> read(const std::exception& /*error*/) const { return std::nullopt; }
};

/// The one that this process's checks run on.
Backend& current_backend();
void set_backend(Backend& backend);

/// Opens it in the current backend, and makes it the `device_name()`.
void open_device(const Device& device, int worker = 0);

/// Describes the exception being handled.
Thrown read_current_exception();

}  // namespace sf::runner
