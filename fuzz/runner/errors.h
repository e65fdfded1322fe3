// The errors that end a run, each with its exit status.
#pragma once

#include <stdexcept>

namespace sf::runner {

/// Bad usage or input: exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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
  using std::runtime_error::runtime_error;
};

}  // namespace sf::runner
