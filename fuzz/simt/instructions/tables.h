// The instructions of compute capability 8.6, in the groups of the PTX ISA. decoder.h says how to
// add one.
#pragma once

#include "fuzz/simt/machine/lanewise.h"

namespace sf::simt {

Instructions arithmetic_instructions();
Instructions bit_instructions();
Instructions real_instructions();
Instructions comparison_instructions();
Instructions conversion_instructions();
Instructions memory_instructions();
Instructions atomic_instructions();
Instructions collective_instructions();
Instructions control_instructions();
Instructions matrix_instructions();

/// `add` and the others that integers have too, once their type is known to be none.
void decode_real_arithmetic(Decoder& decoder, Type type);

}  // namespace sf::simt
