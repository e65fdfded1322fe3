#include "fuzz/engine/large/large.h"

#include <algorithm>

namespace sf::engine {

int64_t volume_of(const Node& tree) {
  int64_t elements = 0;
  int64_t product = 1;
  int64_t longest = 1;
  visit(tree, [&](const Node& node) {
    if (node.fill) elements = saturating_add(elements, element_count(node.fill->shape));
    if (node.kind != Kind::size) return;
    product = saturating_multiply(product, std::max<int64_t>(node.value, 1));
    longest = std::max(longest, node.value);
  });
  return elements == 0 ? product : std::max(elements, longest);
}

}  // namespace sf::engine
