// The dims of a kinematics case: docs/kinematics.md.
#pragma once

#include "properties/kinematics/motion.h"

namespace sf::kinematic {

void note_features(Source& src, const Motion& motion);

}  // namespace sf::kinematic
