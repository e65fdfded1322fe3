#include "python/native/errors.h"

#include <utility>

#include <shapefuzz/expect.h>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/trial.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/tensor/tensor.h"

namespace sf::python {
namespace {

/// Python's class for the engine's own exceptions. It is no Exception, so that a user's handlers
/// let it through.
py::handle unwinding;
std::string last_trace;
std::exception_ptr user_left;

void unwind_python(const std::exception_ptr& error) {
  const py::capsule carrier(new std::exception_ptr(error),
                            [](void* held) { delete static_cast<std::exception_ptr*>(held); });
  PyErr_SetObject(unwinding.ptr(), carrier.ptr());
}

void translate(std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
  try {
    std::rethrow_exception(error);
  } catch (const engine::Discard&) {
    unwind_python(error);
  } catch (const engine::Oversized&) {
    unwind_python(error);
  } catch (const engine::CaseError&) {
    unwind_python(error);
  } catch (const Mismatch&) {
    unwind_python(error);
  } catch (const Raised&) {
    unwind_python(error);
  } catch (const runner::InputError& bad) {
    PyErr_SetObject(PyExc_ValueError, text_of(bad.what()).ptr());
  }
}

}  // namespace

void throw_natively(py::error_already_set& error) {
  const py::module_ raised = py::module_::import("shapefuzz._raised");
  const py::object& exception = error.value();
  const py::object frames = error.trace() ? error.trace() : py::none();
  if (runner::wants_full_report()) last_trace = raised.attr("trace_of")(frames).cast<std::string>();
  if (error.matches(unwinding)) {
    const py::capsule carrier = exception.attr("args")[py::int_(0)];
    std::rethrow_exception(*carrier.get_pointer<std::exception_ptr>());
  }
  if (const py::object reason = raised.attr("skip_reason")(exception); !reason.is_none()) {
    runner::skip_case(reason.cast<std::string>());
  }
  if (const py::object reason = raised.attr("exit_reason")(exception); !reason.is_none()) {
    runner::refuse_property(reason.cast<std::string>());
  }
  const py::object read = raised.attr("read")(exception, frames);
  if (read.is_none()) {
    user_left = std::make_exception_ptr(error);
    throw engine::Discard{};
  }
  const auto hashed = [&](const char* field) -> uint64_t {
    const auto text = read.attr(field).attr("encode")("utf-8", "replace").cast<std::string>();
    return text.empty() ? 0 : engine::combine(0, text);
  };
  const auto message = read.attr("message").cast<std::string>();
  const tensor::ErrorKind kind =
      tensor::kind_of_error(message, read.attr("has_out_of_memory_type").cast<bool>());
  throw Raised({.type = read.attr("type").cast<std::string>(),
                .message = message,
                .is_refusal = kind.is_refusal,
                .is_out_of_memory = kind.is_out_of_memory,
                .spoils_device = kind.spoils_device,
                .site = hashed("site"),
                .call_site = hashed("call_site")});
}

std::string take_trace() { return std::exchange(last_trace, {}); }

void throw_if_user_left() {
  if (user_left) std::rethrow_exception(std::exchange(user_left, nullptr));
}

py::str text_of(std::string_view bytes) {
  return py::bytes(bytes).attr("decode")("utf-8", "replace");
}

void define_errors(py::module_& module) {
  unwinding = PyErr_NewException("shapefuzz._core.Unwinding", PyExc_BaseException, nullptr);
  module.attr("Unwinding") = unwinding;
  py::register_local_exception_translator(translate);
  module.def("discard", [] { throw engine::Discard{}; });
  module.def("fail", &fail);
  module.def("refuse_property", &runner::refuse_property);
}

}  // namespace sf::python
