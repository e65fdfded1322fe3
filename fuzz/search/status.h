// How a search or a replay ended.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace sf::runner {

enum class Status : uint8_t { pass, fail, known, fixed, stale, skip, error, incomplete };

inline constexpr std::array<std::string_view, 8> status_names = {
    "pass", "fail", "known", "fixed", "stale", "skip", "error", "incomplete"};

inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<size_t>(status));
}

/// Whether it leaves open if the code is right.
inline bool is_undecided(Status status) {
  return status == Status::stale || status == Status::error || status == Status::incomplete;
}

}  // namespace sf::runner
