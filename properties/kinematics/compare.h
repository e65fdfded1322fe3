// Calls a target and compares what it gives, naming the joint that is wrong.
#pragma once

#include "properties/kinematics/grid.h"
#include "properties/kinematics/tree.h"

namespace sf::kinematic {

/// These run the target on copies, and check the shape, dtype and finiteness of its results.
Grid<Mat3> run_ik(const Target& target, const IkInput& input);
FkOutput run_fk(const Target& target, const FkInput& input);

/// "joint 2 (depth 1, 3 children) of row 5"
std::string place(const Tree& tree, int64_t row, int64_t joint);

/// Fails at the wrong joint that is nearest to a root, since those below follow from it.
template <class T>
void expect_near(std::string_view label, const Tree& tree, const Grid<T>& got, const Grid<T>& want,
                 const Grid<double>& bounds);

}  // namespace sf::kinematic
