// Array elements as text. The printing of whole arrays is declared in shapefuzz/array.h.
#pragma once

#include <cstdint>
#include <string>

#include <shapefuzz/array.h>

namespace sf::tensor {

/// The element at a row-major position, in the fewest digits that tell it from its neighbours.
std::string element_string(const Array& array, int64_t position);

/// " at [0,2]", or nothing for an array of one element.
std::string place_string(const Array& array, int64_t position);
/// "got 1, want 2 at [0,2]; 3 of 6 differ", where `first` is the position of the first.
std::string difference_string(const Array& got, const Array& want, int64_t first,
                              int64_t differing);

}  // namespace sf::tensor
