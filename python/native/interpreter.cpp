#include "python/native/interpreter.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>

#include "fuzz/property/errors.h"
#include "fuzz/property/trial.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/search/mutator.h"

namespace sf::python {

Interpreter::Interpreter(py::object worker)
    : worker_(std::move(worker)),
      before_case_(worker_.attr("before_case")),
      watch_(py::module_::import("shapefuzz._unseen").attr("Watch")()),
      after_case_(watch_.attr("after_case")),
      outer_(runner::current_backend()) {
  runner::set_backend(*this);
}

Interpreter::~Interpreter() {
  runner::set_backend(outer_);
  if (simt_ != nullptr) simt_->close();
  // Not by a call that throws, since an exception may be on its way out.
  const py::error_scope pending;
  Py_XDECREF(PyObject_CallMethod(watch_.ptr(), "close", nullptr));
}

std::string Interpreter::torch_version() const {
  return worker_.attr("torch_version").cast<std::string>();
}

void Interpreter::open(const runner::Device& device, int worker) {
  is_on_gpu_ = device.is_gpu;
  try {
    call(worker_.attr("open"), device.name,
         worker == runner::any_gpu ? std::nullopt : std::optional(worker));
  } catch (const Raised& error) {
    throw runner::CannotRun(error.what());
  }
  simt_ = device.is_simulated ? &simt_control() : nullptr;
  if (simt_ != nullptr) simt_->open(runner::restart_timeout);
}

std::optional<std::vector<Property>> Interpreter::load() {
  const py::object contracts = call(worker_.attr("load"));
  return contracts.is_none() ? std::nullopt : std::optional(properties_of(contracts));
}

std::vector<std::string> Interpreter::trace_guards(const std::function<void()>& run,
                                                   bool wants_fake_tensors) {
  return call(py::module_::import("shapefuzz._guards").attr("trace_case"), py::cpp_function(run),
              wants_fake_tensors)
      .cast<std::vector<std::string>>();
}

void Interpreter::trace_kernels(const std::function<void(uint64_t)>& add) {
  if (simt_ != nullptr) simt::trace_branches(*simt_, add);
}

void Interpreter::start_operator_log() { call(worker_.attr("start_operator_log")); }

std::vector<explain::OperatorCall> Interpreter::take_operator_log() {
  using Values = explain::OperatorCall::Values;
  std::vector<explain::OperatorCall> calls;
  for (const py::handle one : call(worker_.attr("take_operator_log"))) {
    calls.push_back({.name = one.attr("name").cast<std::string>(),
                     .inputs = one.attr("inputs").cast<std::vector<Shape>>(),
                     .outputs = one.attr("outputs").cast<std::vector<Shape>>(),
                     .given = static_cast<Values>(one.attr("given").cast<int>()),
                     .made = static_cast<Values>(one.attr("made").cast<int>()),
                     .raised = one.attr("raised").cast<bool>(),
                     .cuts_gradient = one.attr("cuts_gradient").cast<bool>(),
                     .under_no_grad = one.attr("under_no_grad").cast<bool>(),
                     .place = one.attr("place").cast<std::string>()});
  }
  return calls;
}

void Interpreter::before_case() {
  python::take_trace();
  call(before_case_);
}

void Interpreter::after_case() {
  if (is_on_gpu_) call(worker_.attr("wait_for_device"));
  try {
    call(after_case_);
  } catch (...) {
    // A fault of the device's comes first, and must not stay for the next case.
    if (simt_ != nullptr) simt::judge_case(*simt_);
    throw;
  }
  if (simt_ == nullptr) return;
  simt::judge_case(*simt_);
  if (simt::take_launches() == 0) {
    runner::note_oddity("no kernel of yours was launched: only torch's operators ran, on the CPU");
  }
}

bool Interpreter::take_guard_hit() {
  return is_on_gpu_ && call(worker_.attr("take_guard_hit")).cast<bool>();
}

bool Interpreter::has_another_round() {
  return simt_ != nullptr && call(worker_.attr("has_another_round")).cast<bool>();
}

std::string Interpreter::leave_rounds() {
  return simt_ == nullptr ? "" : call(worker_.attr("leave_rounds")).cast<std::string>();
}

bool Interpreter::allows_tf32() {
  if (simt_ != nullptr && simt_->has_used_tf32()) return true;
  return call(py::module_::import("shapefuzz._tf32").attr("allows_tf32")).cast<bool>();
}

void Interpreter::without_tf32(const std::function<void()>& work) {
  const auto in_torch = [&] {
    call(py::module_::import("shapefuzz._tf32").attr("without_tf32"), py::cpp_function(work));
  };
  simt_ != nullptr ? simt::without_tf32(*simt_, in_torch) : in_torch();
}

std::string Interpreter::take_trace() { return python::take_trace(); }

std::optional<runner::Thrown> Interpreter::read(const std::exception& error) const {
  const auto* raised = dynamic_cast<const Raised*>(&error);
  if (raised == nullptr) return std::nullopt;
  worker_.attr("on_error")(text_of(raised->thrown.message));
  runner::Thrown thrown = raised->thrown;
  // simt recovers from its errors.
  if (simt_ != nullptr) thrown.spoils_device = false;
  return thrown;
}

int Interpreter::fork() {
  PyOS_BeforeFork();
  const pid_t child = ::fork();
  const int error = errno;
  if (child == 0) {
    PyOS_AfterFork_Child();
  } else {
    PyOS_AfterFork_Parent();
  }
  errno = error;
  return child;
}

void Interpreter::tick() {
  // Other threads, such as a notebook's or pytest-xdist's, get their turn.
  {
    const py::gil_scoped_release others;
  }
  throw_if_user_left();
  worker_.attr("tick")();
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

std::optional<std::vector<std::string>> Interpreter::statements_in(const std::string& trace) {
  return py::module_::import("shapefuzz._statements")
      .attr("statements_in")(text_of(trace))
      .cast<std::vector<std::string>>();
}

const simt::Control& simt_control() {
  void* found = dlsym(RTLD_DEFAULT, "shapefuzz_simt_control");
  if (found == nullptr) throw runner::CannotRun("simt's runtime is not loaded in this process");
  return *reinterpret_cast<decltype(&simt::shapefuzz_simt_control)>(found)();
}

std::vector<Property> properties_of(const py::handle& contracts) {
  std::vector<Property> properties;
  for (const auto& [id, contract] :
       contracts.cast<std::vector<std::pair<std::string, Contract>>>()) {
    for (Property& property : runner::named(contract, id))
      properties.push_back(std::move(property));
  }
  return runner::sorted_and_checked(std::move(properties));
}

const runner::Fuzzer& fuzzer() {
  static std::array<uint8_t, 1 << 14> branches;
  static std::array<uint8_t, 1 << 15> traits;
  static std::vector<int64_t> constants;
  static const runner::Fuzzer instance{
      .run = [](const runner::FuzzJob& job) { fuzz_without_libfuzzer(job, fuzzer()); },
      .branches = branches,
      .traits = traits,
      .start_counting =
          [] {
            py::module_::import("shapefuzz._coverage")
                .attr("count_branches")(
                    py::memoryview::from_memory(branches.data(), branches.size()),
                    py::cpp_function([](int64_t constant) { constants.push_back(constant); }));
          },
      .constants = &constants};
  return instance;
}

}  // namespace sf::python
