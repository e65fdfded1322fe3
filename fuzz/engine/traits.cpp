#include "fuzz/engine/traits.h"

#include <bit>

#include "fuzz/engine/hash.h"

namespace sf::engine {
namespace {

/// Equal for sizes that tensor code tends to treat alike. Each of 0 to 4 is a class. The rest go by
/// their magnitude, and by whether they are a power of two, next to one, odd or even.
uint64_t size_class(int64_t size) {
  const auto bits = static_cast<uint64_t>(size);
  if (size < 0) return 5;
  if (size <= 4) return bits;
  uint64_t form = 3 + (bits % 2);
  for (const uint64_t step : {0, 1, 2}) {
    if (std::has_single_bit(bits + step - 1)) form = step;
  }
  return (8 * static_cast<uint64_t>(std::bit_width(bits))) + form;
}

/// The elements of a list share a place, as they share their line of the generator.
void add_draws(const Node& node, uint64_t place, const std::function<void(uint64_t)>& add) {
  place = combine(place, node.name);
  if (node.is_list()) {
    add(combine(place, size_class(node.length())));
  } else if (node.kind == Kind::size) {
    add(combine(place, size_class(node.value)));
  } else if (node.kind == Kind::choice) {
    add(combine(place, node.text));
  } else if (node.kind == Kind::flag || node.kind == Kind::option) {
    add(combine(place, node.value));
  } else if (node.kind == Kind::permutation) {
    return add(combine(place, is_simplest(node) ? 0 : 1));
  }
  for (const Node& child : node.children) add_draws(child, place, add);
}

}  // namespace

void for_each_trait(const Case& item, const std::function<void(uint64_t)>& add) {
  add_draws(item.tree, 0, add);
  for (auto dim = item.dims.begin(); dim != item.dims.end(); ++dim) {
    const uint64_t name = combine(1, dim->first);
    add(combine(name, size_class(dim->second)));
    // Most dims of 0 or 1 are flags.
    if (dim->second < 2) continue;
    for (auto other = item.dims.begin(); other != dim; ++other) {
      if (other->second == dim->second) add(combine(name, other->first));
    }
  }
  for (const uint64_t array : item.array_traits) add(array);
}

}  // namespace sf::engine
