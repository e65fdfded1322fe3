// The plain form of a case: what is stored, with no bounds and no draw at its simplest value.
#pragma once

#include <optional>
#include <string>

#include "fuzz/engine/node.h"

namespace sf::engine {

Node to_plain(const Node& recorded);

/// A number, or one of the texts "nan", "inf" and "-inf".
std::optional<Number> number_in(const Node& node);
/// Nothing if the node is a number within the range.
std::optional<std::string> why_outside(const Node& node, const Range& range);

/// "a list", "the number 3": for the message that it is not what was expected.
std::string what_is(const Node& node);

/// Reads explicit values or a recipe. Throws CaseError, with a place relative to the array.
Fill fill_from_plain(const Node& plain, const Shape& shape, const Range& range);

}  // namespace sf::engine
