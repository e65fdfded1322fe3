// The dims of a program, for `when` and `--stats`. docs/optimizer.md lists them.
#pragma once

#include <shapefuzz/source.h>

#include "properties/optimizer/program.h"

namespace sf::optimization {

void note_features(Source& src, const Program& program);

/// Whether its value, gradient or state skips memory between elements.
bool has_gaps(const Parameter& parameter);

}  // namespace sf::optimization
