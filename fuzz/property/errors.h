// The errors that end a run, each with its exit status.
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

/// A stored case that its check discards.
class DiscardedCase : public InputError {
 public:
  using InputError::InputError;
};

/// Could not run: exit status 3.
class CannotRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault in one property's generator. The run goes on to the others.
class GeneratorError : public std::runtime_error {
 public:
  explicit GeneratorError(std::string_view message)
      : std::runtime_error(engine::excerpt(message, 2 * engine::longest_message)) {}
};

}  // namespace sf::runner
