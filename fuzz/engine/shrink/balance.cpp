// Passes that lower one number, and make up for it with later ones.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/shrink/lower.h"
#include "fuzz/engine/shrink/passes.h"
#include "fuzz/engine/shrink/slots.h"

namespace sf::engine {
namespace {

/// The values just before this one in the order.
std::vector<Number> steps_down(const Slot& slot) {
  const double value = to_real(slot.value);
  std::vector<Number> steps;
  if (!slot.range.is_real) {
    const int64_t whole = to_integer(slot.value);
    steps = {whole + (whole > simplest_value(slot.kind, slot.range) ? -1 : 1)};
    if (whole < 0) steps.emplace_back(saturating_multiply(whole, -1));
  } else if (std::isfinite(value)) {
    steps = {value - std::copysign(std::ldexp(1.0, -fraction_bits(value)), value)};
    if (value < 0) steps.emplace_back(-value);
  }
  std::erase_if(steps, [&](Number step) { return !slot.range.holds(step); });
  return steps;
}

/// Lowers one number while `also` makes up for it. One step tells whether to search at all.
bool lower_while(Search& search, const Slot& slot, const std::function<void(Node&, Number)>& also) {
  const auto accept = [&](Number lower) {
    return search.attempt([&](Node& tree) {
      also(tree, lower);
      set_slot(tree, slot, lower);
    });
  };
  for (const Number step : steps_down(slot)) {
    if (!accept(step)) continue;
    if (slot.kind == Kind::size) {
      lower_size(to_integer(step), slot.range, accept);
    } else {
      lower_number(step, slot.range, accept);
    }
    return true;
  }
  return false;
}

/// The generator cuts `end` down to whatever the range has become.
void push_later_slots(Node& tree, const std::vector<Slot>& slots, const Slot& slot, double end) {
  for (const Slot& later : slots) {
    if (later.comes_after(slot) && later.kind != Kind::size) set_slot(tree, later, end);
  }
}

void push_later_draws(Node& tree, const Slot& slot) {
  for (const Path& path : paths_where(tree, holds_numbers)) {
    Node& node = *node_at(tree, path);
    if (path <= slot.path || node.kind == Kind::size) continue;
    if (node.kind == Kind::array) {
      edit_fill(node, [](Fill& fill) { fill = {.pattern = Pattern::max}; });
    } else {
      set_slot(tree, {path, node.kind}, DBL_MAX);
    }
  }
}

/// Sizes have passes of their own, as have two integer draws.
bool are_partners(Kind a, Kind b) {
  return a != Kind::size && b != Kind::size && (a != Kind::integer || b != Kind::integer);
}

}  // namespace

void lower_with_neighbours(Search& search) {
  constexpr size_t most_partners = 2;
  const std::vector<Slot> slots = open_slots(search);
  for (size_t first = 0; first < std::min(slots.size(), most_slots); ++first) {
    const Slot& a = slots[first];
    for (size_t next = first + 1; next < slots.size() && next <= first + most_partners; ++next) {
      const Slot& b = slots[next];
      if (!are_partners(a.kind, b.kind)) continue;
      // Keeps their sum, and then their difference.
      for (const double sign : {1.0, -1.0}) {
        const auto follow = [&](Node& tree, Number lower) {
          set_slot(tree, b, to_real(b.value) + (sign * (to_real(a.value) - to_real(lower))));
        };
        if (lower_while(search, a, follow)) return;
      }
    }
  }
}

void hand_numbers_on(Search& search) {
  const std::vector<Slot> slots = open_slots(search);
  size_t attempts = 0;
  for (const Slot& slot : slots) {
    for (const Path& path : search.paths(holds_numbers)) {
      const Node& node = search.at(path);
      if (path <= slot.path || !are_partners(slot.kind, node.kind) || !is_simplest(node)) continue;
      const int64_t last =
          node.fill ? std::max<int64_t>(element_count(node.fill->shape) - 1, 0) : 0;
      const bool improved = search.attempt([&](Node& tree) {
        set_slot(tree, slot, slot.range.simplest());
        set_slot(tree, {path, node.kind, last}, slot.value);
      });
      if (improved || ++attempts == most_slots) return;
    }
  }
}

void lower_against_extremes(Search& search) {
  const std::vector<Slot> slots = open_slots(search);
  for (size_t index = 0; index < std::min(slots.size(), most_slots); ++index) {
    const Slot& slot = slots[index];
    for (const double end : {DBL_MAX, -DBL_MAX}) {
      const auto push = [&](Node& tree, Number) { push_later_slots(tree, slots, slot, end); };
      if (lower_while(search, slot, push)) return;
    }
    if (lower_while(search, slot, [&](Node& tree, Number) { push_later_draws(tree, slot); }))
      return;
  }
}

}  // namespace sf::engine
