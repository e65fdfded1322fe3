// The picture of a case whose property draws none.
#pragma once

#include <vector>

#include <shapefuzz/picture.h>
#include <shapefuzz/property.h>

namespace sf::tensor {

/// A corner of each of the first few arrays, as a grid of values. Empty if there is no array.
Picture picture_of_arrays(const std::vector<detail::InputRow>& rows);

}  // namespace sf::tensor
