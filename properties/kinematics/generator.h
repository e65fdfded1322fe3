// Inputs of FK and IK, valid and invalid.
#pragma once

#include "properties/kinematics/contract.h"
#include "properties/kinematics/geometry.h"

namespace sf::kinematic {

/// A skeleton and the rotations that pose it: what the inputs of both FK and IK are made from.
struct Motion {
  Tree tree;
  DType dtype;
  /// About the length of a bone.
  double scale;
  /// Every row has the same rest positions.
  bool shared_rest;
  /// Already rounded to the dtype, so that a pose made from them is reachable.
  Grid<Vec3> rest;
  Grid<Mat3> rotations;
};

Motion draw_motion(Source& src, const Supports& supports);

/// The bone from a joint to its first child; the x axis if there is none or it has no length.
Vec3 leading_bone(const Tree& tree, const Grid<Vec3>& rest, int64_t row, int64_t joint);

/// A vector for each row, with coordinates of up to `reach`.
Grid<Vec3> draw_vectors(Source& src, std::string_view name, int64_t rows, double reach);

FkInput draw_fk_input(Source& src, const Supports& supports);
IkInput draw_ik_input(Source& src, const Supports& supports);

void describe(const FkInput& input, Description& description);
void describe(const IkInput& input, Description& description);

template <class Input>
struct Invalid {
  Input input;
  /// What is wrong with it, in words.
  std::string flaw;
};

/// Puts one flaw into a valid FkInput or IkInput.
template <class Input>
Invalid<Input> draw_flaw(Source& src, Input input);

template <class Input>
void describe(const Invalid<Input>& invalid, Description& description) {
  describe(invalid.input, description);
}

}  // namespace sf::kinematic
