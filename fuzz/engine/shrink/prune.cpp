// Passes that find which elements of an array matter, and zero the rest.
#include <algorithm>

#include "fuzz/engine/shrink/array_search.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// The simplest contents there are, short of none.
void keep_a_last_one(Fill& fill) {
  fill = {.shape = fill.shape, .set = {{element_count(fill.shape) - 1, int64_t{1}}}};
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

/// From the first on, since the order prefers values that come late.
void erase_overrides(ArraySearch& array) {
  lower_count(array.overrides(), [&](uint64_t kept) {
    return array.attempt([&](Fill& fill) {
      fill.set.erase(fill.set.begin(), fill.set.end() - std::min<int64_t>(kept, array.overrides()));
    });
  });
  int64_t kept_runs = 0;
  const auto erase = [&](int64_t first, int64_t count) {
    // If no sixteenth of them can go, shorter runs are left to `lower_array_values`.
    if (array.overrides() > few_elements && ++kept_runs > few_elements) return;
    const bool went = array.attempt([&](Fill& fill) {
      fill.set.erase(fill.set.begin() + first, fill.set.begin() + first + count);
    });
    if (went) kept_runs = 0;
  };
  erase_runs([&] { return array.overrides(); }, 0, erase);
}

void make_ones(Fill& fill) {
  for (Fill::Element& element : fill.set) element.value = int64_t{1};
}

void keep_signs(Fill& fill) {
  for (Fill::Element& element : fill.set) {
    const double value = to_real(element.value);
    element.value = int64_t{value > 0 ? 1 : 0} - (value < 0 ? 1 : 0);
  }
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
  const int64_t values = std::ssize(whole.set);
  const int64_t kept = std::min(values, max_explicit_elements);
  const auto keep = [&](int64_t first, int64_t length) {
    return [&, first, length](Fill& fill) {
      fill = {.shape = whole.shape, .range = whole.range};
      fill.set.assign(whole.set.begin() + first, whole.set.begin() + first + length);
    };
  };
  if (array.attempt(keep(values - kept, kept))) return;
  // The fewest elements at the end that still fail start with one that matters.
  const auto needed = static_cast<int64_t>(bisect(kept, values, [&](uint64_t last) {
    return array.fails_too(keep(values - static_cast<int64_t>(last), static_cast<int64_t>(last)));
  }));
  if (!array.attempt(keep(values - needed, kept))) array.attempt(keep(0, kept));
}

}  // namespace

void prune_arrays(Search& search) {
  search.for_each(has_contents, [&](const Path& path) {
    ArraySearch array(search, path);
    if (search.attempt_at(path, reset) || array.attempt(keep_a_last_one)) return;
    simplify_recipe(array);
    isolate_block(array);
    erase_overrides(array);
    if (!array.attempt(make_ones)) array.attempt(keep_signs);
  });
}

}  // namespace sf::engine
