// Faults behind exact conditions on sizes, which a fuzzer has to solve.
#include <numeric>
#include <vector>

#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

namespace conditions {
namespace {

struct Sizes {
  int64_t batch = 0;
  int64_t height = 0;
  int64_t width = 0;
  std::vector<int64_t> lengths;
};

Sizes draw_sizes(sf::Source& src) {
  return {src.dim("B", 1, 4096), src.dim("H", 1, 4096), src.dim("W", 1, 4096),
          src.list("lengths", 1, 64, [](sf::Source& one) { return one.dim("", 1, 1000); })};
}

sf::Property fails_if(const char* name, bool (*condition)(const Sizes&)) {
  return sf::property(name, draw_sizes, [condition](const Sizes& sizes) {
    if (condition(sizes)) sf::fail("condition", "it is met");
  });
}

bool has_remainder(const Sizes& it) {
  return it.width % 96 == 37 && it.batch == 75 && it.width > 1500;
}

bool has_product(const Sizes& it) {
  return it.height * it.width == 3127 && it.height > 1 && it.width > 1 && it.batch == 300;
}

bool has_sum(const Sizes& it) {
  return it.lengths.size() == 23 && std::reduce(it.lengths.begin(), it.lengths.end()) == 1234;
}

bool has_quotient(const Sizes& it) {
  return (it.width + 63) / 64 == 43 && (5 * it.batch) == (3 * it.height) - 1034;
}

bool has_label(const Sizes& it) {
  switch (it.height) {
    case 700:
      return it.batch == 1111;
    case 1900:
      return it.width == 2222;
    case 3100:
      return it.batch == 3333;
    default:
      return false;
  }
}

SHAPEFUZZ_TARGET("conditions/sizes",
                 {{fails_if("remainder", has_remainder), fails_if("product", has_product),
                   fails_if("sum", has_sum), fails_if("quotient", has_quotient),
                   fails_if("switch", has_label)}});

}  // namespace
}  // namespace conditions
