// Checks of one result against geometry.
#pragma once

#include "properties/kinematics/inputs.h"

namespace sf::kinematic {

void fk_matches_reference(const FkInput& input, const Target& target);
/// At every joint whose rotation the input settles.
void ik_matches_reference(const IkInput& input, const Target& target);
/// At every joint, however degenerate, no rotation would bring the bones closer to the pose.
void best_fit(const IkInput& input, const Target& target);
/// FK of IK gives back a reachable pose.
void round_trip(const IkInput& input, const Target& target);
void proper_rotations(const IkInput& input, const Target& target);

}  // namespace sf::kinematic
