// FK and IK on arrays, as the contract calls them.
#pragma once

#include <functional>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/kinematics.h>

#include "properties/kinematics/arguments.h"

namespace sf::kinematic {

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
