// Passes over the contents of arrays.
#include <algorithm>

#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// The array at one place in the tree. Its values cannot change its own shape or place.
class ArraySearch {
 public:
  ArraySearch(Search& search, Path path) : search_(search), path_(std::move(path)) {}

  const Fill& fill() const { return *search_.at(path_).fill; }
  int64_t overrides() const { return std::ssize(fill().set); }
  bool attempt(const std::function<void(Fill&)>& change) {
    return search_.attempt_at(path_, [&](Node& node) { edit_fill(node, change); });
  }

 private:
  Search& search_;
  Path path_;
};

Number signed_sum(Number a, Number b, int64_t sign) {
  if (std::holds_alternative<double>(a))
    return to_real(a) + (static_cast<double>(sign) * to_real(b));
  return saturating_add(to_integer(a), saturating_multiply(sign, to_integer(b)));
}

void simplify_recipe(ArraySearch& array) {
  for (const Pattern pattern : {Pattern::zeros, Pattern::ones, Pattern::max, Pattern::ramp}) {
    if (pattern >= array.fill().pattern) break;
    array.attempt([&](Fill& fill) { fill.pattern = pattern; });
  }
  if (element_count(array.fill().shape) <= max_explicit_elements) {
    array.attempt([](Fill& fill) { fill = spelled_out(fill); });
    return;
  }
  array.attempt([](Fill& fill) { fill.origin.clear(); });
  array.attempt([](Fill& fill) { fill.seed = 0; });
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
  for (const Fill::Element& element : before.set) {
    lower_number(Kind::array, element.value, before.range, [&](Number lower) {
      return array.attempt([&](Fill& fill) { fill.set.push_back({element.position, lower}); });
    });
  }
}

void swap_positions(Fill& fill, int64_t a, int64_t b) {
  for (Fill::Element& element : fill.set) {
    if (element.position == a || element.position == b) element.position = a + b - element.position;
  }
}

/// For values that fail by their differences: takes the first value from itself and all after it.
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

/// A few elements of a large recipe may be all that matters: spell out one block and zero the rest.
void isolate_block(ArraySearch& array) {
  const Fill recipe = array.fill();
  const int64_t count = element_count(recipe.shape);
  constexpr int64_t most_elements = 1 << 16;
  if (recipe.pattern == Pattern::zeros || count <= max_explicit_elements || count > most_elements) {
    return;
  }
  const Fill whole = spelled_out(recipe);
  const int64_t kept = std::min(std::ssize(whole.set), max_explicit_elements);
  for (const int64_t first : {std::ssize(whole.set) - kept, int64_t{0}}) {
    array.attempt([&](Fill& fill) {
      fill = {.shape = whole.shape, .range = whole.range};
      fill.set.assign(whole.set.begin() + first, whole.set.begin() + first + kept);
    });
  }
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

void simplify_arrays(Search& search) {
  search.for_each(has_contents, [&](const Path& path) {
    if (search.attempt_at(path, reset)) return;
    ArraySearch array(search, path);
    simplify_recipe(array);
    erase_runs([&] { return array.overrides(); }, 0,
               [&](int64_t first, int64_t count) {
                 return array.attempt([&](Fill& fill) {
                   fill.set.erase(fill.set.begin() + first, fill.set.begin() + first + count);
                 });
               });
    lower_equal_elements(array);
    lower_elements(array);
  });
}

void move_array_values(Search& search) {
  constexpr int64_t most_moves = 16;
  search.for_each(has_contents, [&](const Path& path) {
    ArraySearch array(search, path);
    isolate_block(array);
    shift_values(array);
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
