// Passes that lower several numbers together.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fuzz/engine/shrink/lower.h"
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
    const auto accept = [&](Number lower) {
      return search.attempt([&](Node& tree) {
        for (const Slot& slot : slots) {
          if (is_equal(slot)) set_slot(tree, slot, lower);
        }
      });
    };
    if (first.kind == Kind::size) {
      lower_size(to_integer(first.value), first.range, accept);
    } else {
      lower_number(first.value, first.range, accept);
    }
  }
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
  for (const double factor : {2.0, 0.5}) {
    const std::vector<Slot> slots = open_slots(search);
    if (slots.size() > max_explicit_elements) return;
    search.attempt([&](Node& tree) {
      for (const Slot& slot : slots) {
        if (slot.range.is_real) set_slot(tree, slot, factor * to_real(slot.value));
      }
    });
  }
}

}  // namespace sf::engine
