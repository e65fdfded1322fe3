// What simt reports. The first fault of a case stands, and no kernel runs until it has been taken.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/property/errors.h"

namespace sf::simt {

/// A return address, counted from the start of the program.
using Site = uint32_t;

extern const char program_start[] asm("__executable_start");

inline Site site_of(const void* address) {
  return static_cast<Site>(static_cast<const char*>(address) - program_start);
}
#define SHAPEFUZZ_CALL_SITE ::sf::simt::site_of(__builtin_return_address(0))

/// These go into fingerprints.
namespace cause {
inline constexpr std::string_view out_of_bounds = "out-of-bounds";
inline constexpr std::string_view use_after_free = "use-after-free";
inline constexpr std::string_view misaligned = "misaligned";
inline constexpr std::string_view host_pointer = "host-pointer";
inline constexpr std::string_view device_pointer = "device-pointer";
inline constexpr std::string_view invalid_free = "invalid-free";
inline constexpr std::string_view unwritten_shared = "unwritten-shared-memory";
inline constexpr std::string_view shared_race = "shared-race";
inline constexpr std::string_view global_race = "global-race";
inline constexpr std::string_view divergent_barrier = "divergent-barrier";
inline constexpr std::string_view divergent_warp = "divergent-warp";
inline constexpr std::string_view invalid_launch = "invalid-launch";
inline constexpr std::string_view device_assert = "device-assert";
inline constexpr std::string_view unsupported = "unsupported";
}  // namespace cause

struct Fault {
  struct Step {
    /// Such as "write by block (0,0,0) thread (3,0,0)".
    std::string what;
    Site site = 0;
  };
  std::string_view cause;
  std::string problem;
  std::vector<Step> steps;
  /// The kernel, by either; neither for a fault of the host's.
  const void* kernel = nullptr;
  const char* kernel_name = nullptr;
};

/// "`verb` by block (0,0,0) thread (3,0,0)", for a thread of the running launch.
Fault::Step step_of(std::string_view verb, uint32_t thread_id, Site site);

/// Keeps it, unless there is an earlier one.
void record(Fault fault);
bool has_fault();

/// Clears the fault and the runtime's last error. Names and lines take a tenth of a second to find.
std::optional<runner::DeviceFault> take_fault(bool with_source_lines);

/// The cudaError_t that cudaGetLastError gives.
extern int last_error;

/// Returns `error`, and makes it the last error unless it is success.
template <class Error>
Error noted(Error error) {
  if (error != 0) last_error = error;
  return error;
}

/// Explains an access that lies in no buffer, with no steps yet. `verb` is such as "read".
Fault bad_access(std::string_view verb, uintptr_t address, size_t size);

}  // namespace sf::simt
