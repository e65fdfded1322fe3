// Passes that lower and move the elements of arrays.
#include <algorithm>

#include "fuzz/engine/shrink/array_search.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

Number signed_sum(Number a, Number b, int64_t sign) {
  if (std::holds_alternative<double>(a))
    return to_real(a) + (static_cast<double>(sign) * to_real(b));
  return saturating_add(to_integer(a), saturating_multiply(sign, to_integer(b)));
}

void lower_equal_elements(ArraySearch& array) {
  for (int64_t index = 0; index < array.overrides(); ++index) {
    const std::vector<Fill::Element>& set = array.fill().set;
    const Number value = set[index].value;
    const auto is_equal = [&](const Fill::Element& other) { return identical(other.value, value); };
    if (std::ranges::find_if(set, is_equal) != set.begin() + index ||
        std::ranges::count_if(set, is_equal) < 2) {
      continue;
    }
    const Fill before = array.fill();
    lower_number(Kind::array, value, before.range, [&](Number lower) {
      return array.attempt([&](Fill& fill) {
        fill = before;
        for (Fill::Element& element : fill.set) {
          if (is_equal(element)) element.value = lower;
        }
      });
    });
  }
}

void lower_elements(ArraySearch& array) {
  const Fill before = array.fill();
  // A long run of equal values that cannot fall is taken to go on like that.
  int64_t run = 0;
  Number last;
  for (const Fill::Element& element : before.set) {
    if (!identical(std::exchange(last, element.value), element.value)) run = 0;
    if (++run > few_elements) continue;
    lower_number(Kind::array, element.value, before.range, [&](Number lower) {
      const bool fell =
          array.attempt([&](Fill& fill) { fill.set.push_back({element.position, lower}); });
      if (fell) run = 0;
      return fell;
    });
  }
}

void swap_positions(Fill& fill, int64_t a, int64_t b) {
  for (Fill::Element& element : fill.set) {
    if (element.position == a || element.position == b) element.position = a + b - element.position;
  }
}

void move_elements_later(ArraySearch& array) {
  constexpr int64_t most_moves = 16;
  if (array.overrides() > most_moves) return;
  const int64_t count = element_count(array.fill().shape);
  for (int64_t index = array.overrides(); index-- > 0;) {
    if (index >= array.overrides()) continue;
    const int64_t from = array.fill().set[index].position;
    for (int64_t to = count - 1; to > std::max(from, count - 1 - most_moves); --to) {
      if (array.attempt([&](Fill& fill) { swap_positions(fill, from, to); })) break;
    }
  }
  // Two values that fail by their sum.
  for (int64_t index = array.overrides() - 1; index-- > 0;) {
    if (index + 1 >= array.overrides()) continue;
    array.attempt([&](Fill& fill) {
      fill.set[index + 1].value = signed_sum(fill.set[index].value, fill.set[index + 1].value, 1);
      fill.set.erase(fill.set.begin() + index);
    });
  }
}

/// Takes the first value from itself and all after it.
void shift_values(ArraySearch& array) {
  const int64_t count = element_count(array.fill().shape);
  if (array.overrides() == 0 || array.fill().pattern != Pattern::zeros ||
      count > max_explicit_elements)
    return;
  array.attempt([&](Fill& fill) {
    const auto [first, amount] = fill.set.front();
    const auto shift = [&](const auto& values) {
      for (int64_t position = first; position < count; ++position) {
        fill.set.push_back({position, signed_sum(values[position], amount, -1)});
      }
    };
    fill.range.is_real ? shift(real_values(fill)) : shift(integer_values(fill));
  });
}

void swap_along(Fill& fill, int64_t length, int64_t a, int64_t b) {
  for (Fill::Element& element : fill.set) {
    Shape at = coordinates_of(element.position, fill.shape);
    for (size_t axis = 0; axis < at.size(); ++axis) {
      if (fill.shape[axis] == length && (at[axis] == a || at[axis] == b))
        at[axis] = a + b - at[axis];
    }
    element.position = position_of(at, fill.shape);
  }
}

}  // namespace

void lower_array_values(Search& search) {
  // Two values can take turns to creep down, which later passes do in one go.
  constexpr int most_rounds = 3;
  for (int round = 0; round < most_rounds; ++round) {
    const int64_t before = search.improvements();
    search.for_each(has_contents, [&](const Path& path) {
      ArraySearch array(search, path);
      move_elements_later(array);
      lower_equal_elements(array);
      lower_elements(array);
    });
    trade_contents(search);
    if (search.improvements() == before) return;
    prune_arrays(search);
  }
}

void shift_array_values(Search& search) {
  search.for_each(has_contents, [&](const Path& path) {
    ArraySearch array(search, path);
    shift_values(array);
  });
}

void swap_slices(Search& search) {
  constexpr int64_t longest = 8;
  const auto is_short = [](const Node& node) {
    return node.kind == Kind::size && node.value <= longest;
  };
  if (search.paths(has_contents).empty()) return;
  search.for_each(is_short, [&](const Path& size) {
    const int64_t length = search.at(size).value;
    for (int64_t a = 0; a < length; ++a) {
      for (int64_t b = length - 1; b > a; --b) {
        search.attempt([&](Node& tree) {
          visit(tree, [&](Node& node) {
            edit_fill(node, [&](Fill& fill) { swap_along(fill, length, a, b); });
          });
        });
      }
    }
  });
}

}  // namespace sf::engine
