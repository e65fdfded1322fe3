// Array elements as text. The printing of whole arrays is declared in shapefuzz/array.h.
#pragma once

#include <cstdint>
#include <string>

#include <shapefuzz/array.h>

namespace sf::tensor {

/// The element at a row-major position, in the fewest digits that tell it from its neighbours.
std::string element_string(const Array& array, int64_t position);

}  // namespace sf::tensor
