// What simt reports.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sf::simt {

/// These go into fingerprints.
namespace cause {
inline constexpr std::string_view out_of_bounds = "out-of-bounds";
inline constexpr std::string_view index_overflow = "index-overflow";
inline constexpr std::string_view use_after_free = "use-after-free";
inline constexpr std::string_view misaligned = "misaligned";
inline constexpr std::string_view host_pointer = "host-pointer";
inline constexpr std::string_view device_pointer = "device-pointer";
inline constexpr std::string_view invalid_free = "invalid-free";
inline constexpr std::string_view unwritten_shared = "unwritten-shared-memory";
inline constexpr std::string_view shared_race = "shared-race";
inline constexpr std::string_view global_race = "global-race";
inline constexpr std::string_view stream_race = "stream-race";
inline constexpr std::string_view warp_lockstep = "warp-lockstep";
inline constexpr std::string_view divergent_barrier = "divergent-barrier";
inline constexpr std::string_view divergent_warp = "divergent-warp";
inline constexpr std::string_view invalid_launch = "invalid-launch";
inline constexpr std::string_view device_assert = "device-assert";
/// No fault of the user's, and no pass either.
inline constexpr std::string_view unsupported = "unsupported";
}  // namespace cause

struct SourceLine {
  std::string path;
  /// 0 if the PTX does not say.
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// The machine throws this.
struct Fault {
  struct Step {
    /// Such as "write by block (0,0,0) thread (3,0,0)".
    std::string what;
    /// The user's innermost line, and then the calls that it was inlined into.
    std::vector<SourceLine> lines;
  };
  std::string_view cause;
  std::string problem;
  std::vector<Step> steps;
  /// Empty for a fault of the host's.
  std::string kernel;
  SourceLine kernel_line;
  /// Triton's constants and options.
  std::string configuration;
};

std::string message_of(const Fault& fault);

/// By a comment on one of its lines, or by SHAPEFUZZ_SUPPRESS. Throws Fault if one is misspelt.
bool is_suppressed(const Fault& fault);

}  // namespace sf::simt
