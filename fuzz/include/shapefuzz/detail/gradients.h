// How a domain's contract compares gradients, by the rules of docs/checks.md. Not for users.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <shapefuzz/detail/call.h>

namespace sf::detail {

using GradientOf = std::function<Array(const Arguments&)>;

/// How the two gradients for `arguments` differ by more than rounding, if they do. It may call both
/// on other values, which they may refuse.
std::optional<std::string> gradient_difference(const Arguments& arguments, const Array& got,
                                               const Array& want, const GradientOf& got_for,
                                               const GradientOf& want_for);

}  // namespace sf::detail
