// Exceptions across the border: the engine's pass through Python's frames, and Python's become
// failures.
#pragma once

#include <string>
#include <string_view>

#include "fuzz/property/backend.h"
#include "python/native/parts.h"

namespace sf::python {

/// An exception of the user's code, as plain data.
class Raised : public std::runtime_error {
 public:
  explicit Raised(runner::Thrown thrown)
      : std::runtime_error(thrown.message), thrown(std::move(thrown)) {}

  runner::Thrown thrown;
};

/// Throws what the engine threw into Python, or else Raised.
[[noreturn]] void throw_natively(py::error_already_set& error);

/// Every call from the engine to Python goes through this.
template <class... Arguments>
py::object call(const py::handle& function, Arguments&&... arguments) {
  try {
    return function(std::forward<Arguments>(arguments)...);
  } catch (py::error_already_set& error) {
    throw_natively(error);
  }
}

/// The trace of the last exception that `call` met, if a full report was wanted.
std::string take_trace();
/// Throws Ctrl-C, or a debugger's `quit`, if `call` has met one.
void throw_if_user_left();

/// With a mark in place of each byte that is not UTF-8.
py::str text_of(std::string_view bytes);

}  // namespace sf::python
