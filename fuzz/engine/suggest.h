// Spelling help for error messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sf::engine {

/// The way out for an unknown name: `did you mean "shape"?` if one of `known` is near, else a list
/// of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace sf::engine
