// From a file as a person saved it to the JSON of the standard.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sf::runner {

/// A value takes about 200 bytes as a node of a tree, where it may take two in the file.
inline constexpr int64_t max_case_values = 2'000'000;

/// Decodes UTF-16, drops comments and trailing commas, and respells Python's constants. Every line
/// keeps its number. Throws engine::CaseError.
std::string to_strict_json(std::string_view saved);

}  // namespace sf::runner
