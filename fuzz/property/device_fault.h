// What a device that checks its own kernels throws from `Backend::after_case`.
#pragma once

#include <string>

namespace sf::runner {

/// Becomes a finding of kind `sanitizer`. The bad access was not made, so the worker goes on.
struct DeviceFault {
  std::string cause;
  std::string message;
};

}  // namespace sf::runner
