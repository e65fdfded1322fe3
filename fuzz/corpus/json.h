// Plain case trees as JSON, and JSON as text that a person can read.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "fuzz/engine/node.h"

namespace sf::runner {

using Json = nlohmann::ordered_json;

/// A value takes about 200 bytes as a node of a tree, where it may take two in the file.
inline constexpr int64_t max_case_values = 2'000'000;

/// Reads JSON as people save it: "Typing a case" in docs/formats.md. Throws engine::CaseError for
/// bad syntax, a repeated key, or anything past the limits there.
Json parse_json(std::string_view saved);
/// Indented, but with whatever fits on one line kept on it. Invalid UTF-8 is replaced.
std::string to_text(const Json& json);

Json to_json(const engine::Node& plain);
/// Throws engine::CaseError, which starts with `place`.
engine::Node to_tree(const Json& json, const std::string& place);

}  // namespace sf::runner
