// Passes that lower several numbers together, or lower one and make up for it with later ones.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <set>

#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"
#include "fuzz/engine/shrink/slots.h"

namespace sf::engine {
namespace {

/// Moves the integers by one amount, which takes the one nearest to 0 towards its simplest.
void shift_together(Search& search, const std::vector<Slot>& slots) {
  const Slot& anchor =
      *std::ranges::min_element(slots, {}, [](const Slot& slot) { return simplicity(slot.value); });
  lower_integer(to_integer(anchor.value), anchor.range, [&](int64_t lower) {
    return search.attempt([&](Node& tree) {
      for (const Slot& slot : slots) {
        const int64_t offset = to_integer(slot.value) - to_integer(anchor.value);
        set_slot(tree, slot, saturating_add(lower, offset));
      }
    });
  });
}

void lower_equal_slots(Search& search, const std::vector<Slot>& slots) {
  for (size_t index = 0; index < std::min(slots.size(), most_slots); ++index) {
    const Slot& first = slots[index];
    const auto is_equal = [&](const Slot& slot) {
      return to_real(slot.value) == to_real(first.value);
    };
    if (std::ranges::find_if(slots, is_equal) != slots.begin() + static_cast<ptrdiff_t>(index) ||
        std::ranges::count_if(slots, is_equal) < 2) {
      continue;
    }
    lower_number(first.kind, first.value, first.range, [&](Number lower) {
      return search.attempt([&](Node& tree) {
        for (const Slot& slot : slots) {
          if (is_equal(slot)) set_slot(tree, slot, lower);
        }
      });
    });
  }
}

/// The values just before this one in the order.
std::vector<Number> values_below(const Slot& slot) {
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
      if (slot.kind == Kind::size) keep_contents(tree);
      set_slot(tree, slot, lower);
    });
  };
  for (const Number step : values_below(slot)) {
    if (!accept(step)) continue;
    lower_number(slot.kind, step, slot.range, accept);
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

void push_later_draws(Node& tree, const Slot& slot, bool with_arrays) {
  for (const Path& path : paths_where(tree, holds_numbers)) {
    Node& node = *node_at(tree, path);
    if (path <= slot.path || node.kind == Kind::size) continue;
    if (node.kind == Kind::array) {
      if (with_arrays) edit_fill(node, [](Fill& fill) { fill = {.pattern = Pattern::max}; });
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

void relabel_integers(Search& search) {
  std::map<int64_t, int64_t> places;
  const auto relabel = [&](Node& node) {
    if (node.kind != Kind::integer) return;
    const int64_t place = places.try_emplace(node.value, std::ssize(places)).first->second;
    const int64_t simplest = simplest_value(node.kind, node.range);
    if (node.range.lo >= 0) {
      node.value = saturating_add(simplest, place);
    } else if (node.range.hi <= 0) {
      node.value = saturating_add(simplest, -place);
    } else {
      node.value = place % 2 == 1 ? (place + 1) / 2 : -place / 2;
    }
  };
  search.attempt([&](Node& tree) {
    visit(tree, [&](Node& list) {
      if (list.kind != Kind::list) return;
      for (Node& element : list.children) std::ranges::for_each(element.children, relabel);
    });
  });
}

void rank_numbers(Search& search) {
  std::vector<Slot> slots =
      slots_of(search, [](const Node& node) { return node.kind != Kind::size; });
  std::erase_if(slots, [](const Slot& slot) { return !std::isfinite(to_real(slot.value)); });
  std::set<double> values = {0};
  for (const Slot& slot : slots) values.insert(to_real(slot.value));
  // Two numbers come down as quickly one by one.
  if (values.size() <= 3 || slots.size() > max_explicit_elements) return;
  const auto rank = [&](double value) { return std::distance(values.begin(), values.find(value)); };
  search.attempt([&](Node& tree) {
    for (const Slot& slot : slots)
      set_slot(tree, slot, int64_t{rank(to_real(slot.value)) - rank(0)});
  });
}

void lower_near_integers(Search& search) {
  // Large integers are seldom near each other by chance.
  constexpr int64_t widest_gap = 8;
  std::vector<Slot> slots = open_slots(search);
  std::erase_if(slots, [](const Slot& slot) {
    return slot.kind != Kind::integer || std::abs(to_real(slot.value)) <= widest_gap;
  });
  std::ranges::stable_sort(slots, {}, &Slot::value);
  const auto are_apart = [](const Slot& a, const Slot& b) {
    return saturating_add(to_integer(a.value), widest_gap) < to_integer(b.value);
  };
  for (auto first = slots.begin(); first != slots.end();) {
    auto end = std::adjacent_find(first, slots.end(), are_apart);
    if (end != slots.end()) ++end;
    if (end - first > 1) shift_together(search, {first, end});
    first = end;
  }
}

void lower_equal_numbers(Search& search) {
  lower_equal_slots(search, open_slots(search));
  // A size may equal them by chance.
  lower_equal_slots(search, slots_of(search, [](const Node& node) {
                      return node.kind != Kind::size && !is_simplest(node);
                    }));
}

void scale_reals(Search& search) {
  for (const double factor : {-1.0, 2.0, 0.5}) {
    const std::vector<Slot> slots = open_slots(search);
    if (slots.size() > max_explicit_elements) return;
    search.attempt([&](Node& tree) {
      for (const Slot& slot : slots) {
        if (slot.range.is_real) set_slot(tree, slot, factor * to_real(slot.value));
      }
    });
  }
}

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
  const Contents contents = contents_of(search);
  const std::vector<Slot> slots = open_slots(search);
  for (size_t index = 0; index < std::min(slots.size(), most_slots); ++index) {
    const Slot& slot = slots[index];
    // Below a plain 1 there is only 0, which trade_contents has tried.
    if (contents == Contents::plain && slot.kind == Kind::array && to_real(slot.value) == 1)
      continue;
    for (const double end : {DBL_MAX, -DBL_MAX}) {
      const auto push = [&](Node& tree, Number) { push_later_slots(tree, slots, slot, end); };
      if (lower_while(search, slot, push)) return;
    }
    const auto push_all = [&](Node& tree, Number) {
      push_later_draws(tree, slot, /*with_arrays=*/contents != Contents::none);
    };
    if (lower_while(search, slot, push_all)) return;
  }
}

}  // namespace sf::engine
