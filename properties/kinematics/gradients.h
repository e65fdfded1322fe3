// Checks of a differentiable target.
#pragma once

#include <shapefuzz/property.h>

#include "properties/kinematics/arguments.h"
#include "properties/kinematics/generator.h"

namespace sf::kinematic {

/// On every input, the identity and degenerate bones included.
void finite_gradients(const IkInput& input, const Target& target);

/// A float64 input, and which of its tensors to differentiate by.
template <class Input>
struct Differentiated {
  Input input;
  size_t argument = 0;
};

template <class Input>
void describe(const Differentiated<Input>& by, Description& description) {
  describe(by.input, description);
  description.text("gradient of", std::string(names_of<Input>.at(by.argument)));
}

/// The gradient predicts what a small step does to the target's own result.
void ik_gradient_matches(const Differentiated<IkInput>& by, const Target& target);
void fk_gradient_matches(const Differentiated<FkInput>& by, const Target& target);

}  // namespace sf::kinematic
