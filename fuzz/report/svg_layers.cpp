#include "fuzz/report/svg_layers.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace sf::report::html {
namespace {

constexpr double slot_gap = 12;
constexpr int sweeps = 4;

using Indices = std::vector<int64_t>;

/// A node, or the place where a link passes through a layer.
struct Slot {
  Spot spot;
  double width = 0;
  Indices above;
  Indices below;
};
using Slots = std::vector<Slot>;

/// Each node comes after its sources. Where a cycle forbids that, the lowest node left goes next.
Indices layers_of(int64_t count, const std::vector<Link>& links) {
  Indices layers(count, -1);
  const auto is_left = [&](int64_t node) { return layers[node] < 0; };
  for (int64_t placed = 0; placed < count; ++placed) {
    std::vector<bool> waits(count);
    for (const Link& link : links) waits[link.to] = waits[link.to] || is_left(link.from);
    int64_t next = -1;
    for (int64_t node = 0; node < count; ++node) {
      if (is_left(node) && (next < 0 || (waits[next] && !waits[node]))) next = node;
    }
    int64_t layer = 0;
    for (const Link& link : links) {
      if (link.to != next && link.from != next) continue;
      const int64_t other = link.to == next ? link.from : link.to;
      if (!is_left(other)) layer = std::max(layer, layers[other] + 2);
    }
    layers[next] = layer;
  }
  return layers;
}

/// Adds the slots between the link's ends, and returns all that it visits.
Indices add_route(const Link& link, Slots& slots) {
  const int64_t end = slots[link.to].spot.layer;
  const int64_t step = slots[link.from].spot.layer < end ? 1 : -1;
  Indices route = {link.from};
  for (int64_t layer = slots[link.from].spot.layer + step; layer != end; layer += step) {
    route.push_back(std::ssize(slots));
    slots.push_back({.spot = {.layer = layer}, .width = layer + step == end ? link.width : 0});
  }
  route.push_back(link.to);
  for (size_t index = 1; index < route.size(); ++index) {
    const int64_t upper = route[step > 0 ? index - 1 : index];
    const int64_t lower = route[step > 0 ? index : index - 1];
    slots[upper].below.push_back(lower);
    slots[lower].above.push_back(upper);
  }
  return route;
}

double mean_x(const Slots& slots, const Indices& neighbours, double if_none) {
  double sum = 0;
  for (const int64_t neighbour : neighbours) sum += slots[neighbour].spot.x;
  return neighbours.empty() ? if_none : sum / static_cast<double>(neighbours.size());
}

/// Moves each slot of a layer as near to its neighbours on one side as it can get. Slots that would
/// overlap pool into a block, which lies at the mean of their wishes.
void align(const Indices& layer, Indices Slot::* side, Slots& slots) {
  struct Block {
    double sum = 0;
    int64_t count = 0;
    double shift() const { return sum / static_cast<double>(count); }
  };
  std::vector<Block> blocks;
  double packed = 0;
  for (const int64_t index : layer) {
    Slot& slot = slots[index];
    const double wish = mean_x(slots, slot.*side, slot.spot.x);
    slot.spot.x = packed + (slot.width / 2);
    packed += slot.width + slot_gap;
    Block block{wish - slot.spot.x, 1};
    for (; !blocks.empty() && blocks.back().shift() > block.shift(); blocks.pop_back()) {
      block = {block.sum + blocks.back().sum, block.count + blocks.back().count};
    }
    blocks.push_back(block);
  }
  auto index = layer.begin();
  for (const Block& block : blocks) {
    for (int64_t member = 0; member < block.count; ++member) {
      slots[*index++].spot.x += block.shift();
    }
  }
}

/// Sorting a layer by the layer above undoes most crossings.
void sweep_down(std::vector<Indices>& layers, Slots& slots) {
  for (Indices& layer : layers) {
    const auto wish = [&](int64_t index) {
      return mean_x(slots, slots[index].above, slots[index].spot.x);
    };
    std::ranges::stable_sort(layer, {}, wish);
    align(layer, &Slot::above, slots);
  }
}

}  // namespace

Layers lay_out(const std::vector<double>& node_widths, const std::vector<Link>& links) {
  if (node_widths.empty()) return {};
  const Indices node_layers = layers_of(std::ssize(node_widths), links);
  Slots slots;
  slots.reserve(node_widths.size());
  for (size_t node = 0; node < node_widths.size(); ++node) {
    slots.push_back({.spot = {.layer = node_layers[node]}, .width = node_widths[node]});
  }
  std::vector<Indices> routes;
  routes.reserve(links.size());
  for (const Link& link : links) routes.push_back(add_route(link, slots));

  Layers result{.last_layer = std::ranges::max(node_layers)};
  std::vector<Indices> layers(result.last_layer + 1);
  for (int64_t index = 0; index < std::ssize(slots); ++index) {
    layers[slots[index].spot.layer].push_back(index);
  }
  // Ending upwards centres a parent over its children.
  for (int round = 0; round < sweeps; ++round) {
    sweep_down(layers, slots);
    for (const Indices& layer : std::views::reverse(layers)) align(layer, &Slot::below, slots);
  }

  double left = std::numeric_limits<double>::max();
  for (const Slot& slot : slots) left = std::min(left, slot.spot.x - ((slot.width + slot_gap) / 2));
  for (Slot& slot : slots) {
    slot.spot.x -= left;
    result.width = std::max(result.width, slot.spot.x + ((slot.width + slot_gap) / 2));
  }
  for (size_t node = 0; node < node_widths.size(); ++node) result.nodes.push_back(slots[node].spot);
  for (const Indices& route : routes) {
    std::vector<Spot>& spots = result.routes.emplace_back();
    for (const int64_t index : route) spots.push_back(slots[index].spot);
  }
  return result;
}

}  // namespace sf::report::html
