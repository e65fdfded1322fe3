#include <cstdint>

#include "tests/parsers/require.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sf::test::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
