// An argument that is no tensor.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace sf::detail {

/// `std::monostate` is None.
using Constant = std::variant<std::monostate, bool, int64_t, double, std::string>;

}  // namespace sf::detail
