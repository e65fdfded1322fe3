// The kinematics contract: docs/kinematics.md.
#pragma once

#include <shapefuzz/property.h>

#include "properties/kinematics/inputs.h"

namespace sf {

/// Throws std::invalid_argument if the target has no function, or a dtype other than f32 and f64.
Contract kinematics(const kinematic::Target& target);

}  // namespace sf
