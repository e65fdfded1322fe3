// The tensors of an input as a list, for code that treats them all alike.
#pragma once

#include <array>
#include <string_view>

#include <shapefuzz/kinematics.h>

namespace sf::kinematic {

template <class Tensor>
std::array<Tensor*, 2> tensors_of(FkInputOf<Tensor>& input) {
  return {&input.rest, &input.rotations};
}

template <class Tensor>
std::array<Tensor*, 4> tensors_of(IkInputOf<Tensor>& input) {
  return {&input.rest, &input.pose, &input.twist, &input.leaf_rot};
}

/// In the order of `tensors_of`.
template <class Input>
inline constexpr std::array<std::string_view, 0> names_of = {};
template <class Tensor>
inline constexpr std::array<std::string_view, 2> names_of<FkInputOf<Tensor>> = {"rest",
                                                                                "rotations"};
template <class Tensor>
inline constexpr std::array<std::string_view, 4> names_of<IkInputOf<Tensor>> = {
    "rest", "pose", "twist", "leaf_rot"};

}  // namespace sf::kinematic
