// The names that a reproducer cannot give to a variable.
#pragma once

#include <string_view>

#include "fuzz/report/reproducer.h"

namespace sf::report {

/// A keyword, a name that may be a macro, or one that the program itself uses.
bool is_reserved(std::string_view word, Language language);

}  // namespace sf::report
