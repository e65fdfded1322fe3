// Every report escapes what a target said, and what a user named a file.
#pragma once

#include "fuzz/corpus/escape.h"

namespace sf::report {

using runner::printable;
using runner::shell_word;

}  // namespace sf::report
