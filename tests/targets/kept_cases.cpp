// The first property is that of tests/python/test_entry_points.py.
#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

SHAPEFUZZ_TARGET("test_states/test_length",
                 {{sf::property(
                     "holds", [](sf::Source& source) { return source.dim("L", 1, 100000); },
                     [](int64_t length) {
                       sf::assume(length != 44444);
                       if (length == 77777) sf::fail("length", "is wrong");
                     })}});

namespace {

sf::Contract is_below(int64_t limit) {
  return {{sf::property(
      "holds", [](sf::Source& source) { return source.dim("L", 1, 64); },
      [limit](int64_t length) {
        if (length >= limit) sf::fail("length", "is too long");
      })}};
}

SHAPEFUZZ_TARGET("other/right", is_below(100));
SHAPEFUZZ_TARGET("other/wrong", is_below(50));

}  // namespace
