#include "fuzz/property/features.h"

namespace sf::runner {
namespace {

using engine::Kind;

void collect(const engine::Node& node, std::string place, std::map<std::string, bool>& found) {
  if (!node.name.empty()) place += (place.empty() ? "" : ".") + node.name;
  if (node.kind == Kind::choice) {
    found[place + "=" + node.text] = true;
  } else if (node.kind == Kind::flag || node.kind == Kind::option ||
             node.kind == Kind::permutation) {
    found[place] |= !is_simplest(node);
  }
  for (const engine::Node& child : node.children) collect(child, place, found);
}

}  // namespace

void count_features(const engine::Case& item, FeatureTally& tally) {
  std::map<std::string, bool> found;
  collect(item.tree, "", found);
  for (const auto& [name, value] : item.dims) found[name] = value != 0;
  for (const auto& [name, present] : found) tally[name] += present ? 1 : 0;
}

}  // namespace sf::runner
