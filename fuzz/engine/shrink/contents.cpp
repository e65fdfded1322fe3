#include "fuzz/engine/shrink/contents.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "fuzz/engine/shrink/array_search.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// A larger array keeps its contents, since to fill it would take seconds and much memory.
constexpr int64_t most_refilled = 1 << 22;

/// Of a long array that is all ones or all at its greatest, as one that overflows a count is.
std::optional<Pattern> constant_pattern(const Fill& fill) {
  const int64_t count = element_count(fill.shape);
  if (count <= few_elements) return std::nullopt;
  for (const Pattern pattern : {Pattern::ones, Pattern::max}) {
    const Number value = constant_value({.range = fill.range, .pattern = pattern});
    const auto has_it = [&](const Fill::Element& one) { return identical(one.value, value); };
    if ((fill.pattern == pattern || std::ssize(fill.set) == count) &&
        std::ranges::all_of(fill.set, has_it))
      return pattern;
  }
  return std::nullopt;
}

bool is_plain(const Fill& fill) {
  if (constant_pattern(fill)) return true;
  const auto is_plain_value = [&](const Fill::Element& element) {
    return std::abs(to_real(element.value)) == 1 || element.value == fill.range.lowest() ||
           element.value == fill.range.highest();
  };
  return fill.pattern == Pattern::zeros && fill.set.size() <= 2 &&
         std::ranges::all_of(fill.set, is_plain_value);
}

/// Random values that are not huge, since those would only overflow.
Pattern ordinary_pattern(const Range& range) {
  return range.is_real && range.real_hi - range.real_lo > 1024 ? Pattern::eighths
                                                               : Pattern::uniform;
}

Pattern pattern_of(int64_t round, const Range& range) {
  using enum Pattern;
  constexpr std::array first = {uniform, ramp, small, max, edges, ones, eighths};
  constexpr std::array later = {uniform, edges, uniform, small};
  if (round == 0) return ordinary_pattern(range);
  return round < std::ssize(first) ? first.at(round) : later.at(round % later.size());
}

void keep_values(Fill& fill) {
  if (fill.set.empty()) return;
  if (const std::optional<Pattern> pattern = constant_pattern(fill)) {
    fill = {.shape = fill.shape, .range = fill.range, .pattern = *pattern};
    return;
  }
  const int64_t behind = element_count(fill.shape) - 1 - fill.set.back().position;
  if (behind <= fill.set.front().position) fill.crop_at = 0;
}

/// The elements that matter may be elsewhere in another shape, so all get values. If they are not,
/// they must still stand out, as in a maximum.
void surround_overrides(Fill& fill, int64_t seed) {
  fill.pattern = ordinary_pattern(fill.range);
  fill.seed = seed;
  for (Fill::Element& element : fill.set) {
    if (fill.range.is_real && std::abs(to_real(element.value)) == 1)
      element.value = 16 * to_real(element.value);
  }
}

void surround_contents(Node& tree) {
  keep_contents(tree);
  int64_t seed = 0;
  visit(tree, [&](Node& node) {
    if (has_contents(node) && element_count(node.fill->shape) <= most_refilled)
      edit_fill(node, [&](Fill& fill) { surround_overrides(fill, seed++); });
  });
}

Edit fresh_values(const Search& search) {
  return contents_of(search) == Contents::plain ? surround_contents : refill(0);
}

/// Drops override `index` and those after it, and gives each later element a fresh value.
void refill_after(Fill& fill, size_t index, int64_t round) {
  const int64_t dropped = fill.set[index].position;
  const Fill fresh = spelled_out({.shape = fill.shape,
                                  .range = fill.range,
                                  .pattern = pattern_of(round, fill.range),
                                  .seed = round});
  fill.set.resize(index);
  for (const Fill::Element& element : fresh.set) {
    if (element.position > dropped) fill.set.push_back(element);
  }
}

}  // namespace

Contents contents_of(const Search& search) {
  Contents contents = Contents::none;
  visit(search.tree(), [&](const Node& node) {
    if (!has_contents(node)) return;
    contents = std::max(contents, is_plain(*node.fill) ? Contents::plain : Contents::intricate);
  });
  return contents;
}

bool is_quick_to_run(const Search& search) {
  return complexity(search.tree()).array_elements <= 1 << 16;
}

void keep_contents(Node& tree) {
  visit(tree, [](Node& node) {
    if (has_contents(node)) edit_fill(node, keep_values);
  });
}

Edit refill(int64_t round, const Path& start) {
  return [=](Node& tree) {
    int64_t seed = round << 16;
    for (const Path& path : paths_where(tree, of_kind(Kind::array))) {
      if (path <= start) continue;
      edit_fill(*node_at(tree, path), [&](Fill& fill) {
        if (element_count(fill.shape) <= most_refilled)
          fill = {.pattern = pattern_of(round, fill.range), .seed = seed++};
      });
    }
  };
}

int64_t rounds_of_refills(const Search& search) {
  const Contents contents = contents_of(search);
  // A few random integers are often all alike, where reals never are.
  const auto holds_integers = [](const Node& node) {
    return node.fill && !node.fill->range.is_real;
  };
  const bool one_will_do = contents == Contents::none ||
                           (contents == Contents::plain && search.paths(holds_integers).empty());
  return one_will_do ? 1 : 7;
}

bool fails_with_fresh_values(Search& search) { return search.fails_too(fresh_values(search)); }

Edit likely_contents(Search& search) {
  return fails_with_fresh_values(search) ? fresh_values(search) : keep_contents;
}

bool attempt_shape(Search& search, const Edit& reshape) {
  const Edit filled = both(likely_contents(search), reshape);
  // In a list, the fresh values of one element can outweigh a smaller size in the next.
  return search.attempt(filled) ||
         (!search.is_smaller(filled) && search.attempt(both(keep_contents, reshape)));
}

void trade_contents(Search& search) {
  constexpr size_t most_dropped = 4;
  const int64_t rounds = rounds_of_refills(search);
  for (const Path& path : search.paths(has_contents)) {
    const Fill fill = *search.at(path).fill;
    const bool is_spelled_out =
        fill.pattern == Pattern::zeros && element_count(fill.shape) <= max_explicit_elements;
    const size_t droppable = is_spelled_out ? std::min(fill.set.size(), most_dropped) : 0;
    for (int64_t round = 0; round < rounds; ++round) {
      if (search.attempt(both(refill(round, path), edit_at(path, reset)))) return;
      for (size_t index = 0; index < droppable; ++index) {
        const auto drop = [&](Node& node) {
          edit_fill(node, [&](Fill& edited) { refill_after(edited, index, round); });
        };
        if (search.attempt(both(refill(round, path), edit_at(path, drop)))) return;
      }
    }
  }
}

}  // namespace sf::engine
