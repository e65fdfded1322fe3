#include "fuzz/simt/instructions/tables.h"

namespace sf::simt {

const Instructions& all_instructions() {
  static const Instructions& all = *[] {
    auto* merged = new Instructions;
    for (const auto group :
         {arithmetic_instructions, bit_instructions, real_instructions, comparison_instructions,
          conversion_instructions, memory_instructions, atomic_instructions,
          collective_instructions, control_instructions, matrix_instructions}) {
      merged->merge(group());
    }
    return merged;
  }();
  return all;
}

}  // namespace sf::simt
