// A case that is a list of calls, as those of compiled code are. The list is the only draw at the
// case's root, and the case's dims are those of its last call.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

namespace sf::runner {

class History : public detail::Trial {
 public:
  /// The conditions on dims that hold of every call, beside their bounds.
  virtual std::vector<std::string> constraints() const = 0;
  /// How many calls may each take a new path. Later ones that need another are left out.
  virtual int64_t most_paths() const = 0;
};

/// It outlasts a crash of the worker. Null outside a worker's check.
inline std::atomic<int64_t>* unreached_calls = nullptr;
/// Says how many calls follow the running one, for `Failure::unreached_calls`.
inline void note_unreached_calls(size_t count) {
  if (unreached_calls != nullptr) *unreached_calls = static_cast<int64_t>(count);
}

}  // namespace sf::runner
