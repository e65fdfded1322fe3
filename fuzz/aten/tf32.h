// LibTorch's switches for computing float32 with fewer digits.
#pragma once

#include <functional>

namespace sf::aten {

/// Convolutions on a GPU do by default, and matrix products once they are asked to.
bool allows_tf32();
void without_tf32(const std::function<void()>& work);

}  // namespace sf::aten
