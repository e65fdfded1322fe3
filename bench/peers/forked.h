// Runs work that may end its process.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace sf::bench {

/// What `work` returns in a forked child; nothing if the child dies or `work` throws.
std::optional<int64_t> forked(const std::function<int64_t()>& work);

}  // namespace sf::bench
