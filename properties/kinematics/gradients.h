// Checks of a differentiable target.
#pragma once

#include <shapefuzz/property.h>

#include "properties/kinematics/arguments.h"
#include "properties/kinematics/generator.h"

namespace sf::kinematic {

/// On every input, the identity and degenerate bones included.
void finite_gradients(const IkInput& input, const Target& target);

/// An input, and which of its tensors to differentiate by.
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

/// With the layout of the gradient that comes into the result.
template <class Input>
struct Backward : Differentiated<Input> {
  Layout incoming;
};

inline Shape result_shape(const FkInput& input) { return input.rest.shape(); }
inline Shape result_shape(const IkInput& input) {
  return {input.rest.size(0), input.rest.size(1), 3, 3};
}

template <class Input>
void describe(const Backward<Input>& by, Description& description) {
  describe(static_cast<const Differentiated<Input>&>(by), description);
  const Array weights(f32, result_shape(by.input), by.incoming);
  description.text("incoming gradient", "strides " + to_string(weights.strides()));
}

/// Differences run in float64 on one layout. These hold the other dtypes and layouts to that.
void ik_backward_matches(const Backward<IkInput>& by, const Target& target);
void fk_backward_matches(const Backward<FkInput>& by, const Target& target);

}  // namespace sf::kinematic
