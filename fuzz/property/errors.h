// What ends a run, a search or a case early.
#pragma once

#include <stdexcept>
#include <string_view>

#include "fuzz/engine/text.h"

namespace sf::runner {

/// Bad usage or input: exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::string_view message)
      : std::runtime_error(engine::excerpt(message, engine::longest_message)) {}
};

/// Could not run: exit status 3.
class CannotRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A worker ended before it could say whether its device opened.
class WorkerDidNotStart : public CannotRun {
 public:
  using CannotRun::CannotRun;
};

/// A fault in one property's generator. The run goes on to the others.
class GeneratorError : public std::runtime_error {
 public:
  explicit GeneratorError(std::string_view message)
      : std::runtime_error(engine::excerpt(message, 2 * engine::longest_message)) {}
};

/// The test that holds a property skipped itself. The message is its reason.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a device that checks its own kernels throws from `Backend::after_case`. It becomes a
/// finding of kind `sanitizer`. The bad access was not made, so the worker goes on.
struct DeviceFault {
  std::string cause;
  std::string message;
};

}  // namespace sf::runner
