// Inputs of FK and IK, valid and invalid.
#pragma once

#include <string>

#include <shapefuzz/property.h>
#include <shapefuzz/source.h>

#include "properties/kinematics/inputs.h"

namespace sf::kinematic {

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
