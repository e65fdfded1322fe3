// The kinematics contract, on arrays: docs/kinematics.md.
//
// Start with `kinematics` at the end of contract.cpp, which lists the properties. generator.h draws
// the inputs, reference.h solves them and bounds the rounding, and checks.h compares a target with
// that. All of them compute with the types of geometry.h.
#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/kinematics.h>
#include <shapefuzz/property.h>

namespace sf::kinematic {

/// The tensors of an input as a list, for code that treats them all alike.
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

using FkInput = FkInputOf<Array>;
using FkOutput = FkOutputOf<Array>;
using IkInput = IkInputOf<Array>;

/// In the order of `tensors_of`; undefined where none arrived.
using Gradients = std::vector<Array>;

/// A function that is left empty is not checked.
struct Target {
  /// Returns the `rotations` of FK.
  std::function<Array(const IkInput&)> ik;
  std::function<FkOutput(const FkInput&)> fk;
  /// Of the sum of `weights` times the rotations.
  std::function<Gradients(const IkInput&, const Array& weights)> ik_gradients;
  /// Of the sum of `weights` times the positions.
  std::function<Gradients(const FkInput&, const Array& weights)> fk_gradients;
  Supports supports;
};

/// `input` with `change` applied to each of its arrays.
template <class Input, class Change>
Input with_each(Input input, const Change& change) {
  for (Array* array : tensors_of(input)) *array = change(*array);
  return input;
}

}  // namespace sf::kinematic

namespace sf {

/// Throws std::invalid_argument if the target has no function, or a dtype other than f32 and f64.
Contract kinematics(const kinematic::Target& target);

}  // namespace sf
