// Every report escapes what a target said, and what a user named a file.
#pragma once

#include "fuzz/store/escape.h"

namespace sf::report {

using store::printable;
using store::shell_word;

}  // namespace sf::report
