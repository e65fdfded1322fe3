// What a parser's fuzzer asserts with.
#pragma once

#include <stdexcept>
#include <string_view>

namespace sf::test {

/// Each file of this folder defines it for one parser. Any exception that leaves it is a fault.
void try_input(std::string_view input);

inline void require(bool condition, const char* law) {
  if (!condition) throw std::logic_error(law);
}

}  // namespace sf::test
