// Passes that lower sizes. A new shape may cost a compile, so the likeliest gains come first.
#include <algorithm>
#include <set>

#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// Keeps the values, but for those in the slices from `crop_at` on.
bool attempt_cropped(Search& search, const Path& path, int64_t size, int64_t crop_at) {
  const auto edit = [&](Node& tree) {
    set_value_at(tree, path, size);
    if (crop_at != crop_end) crop_arrays_at(tree, crop_at);
  };
  return search.attempt(edit, contents_of(search) != Contents::none);
}

/// The values that matter may lie at either end of the axis.
bool attempt_at_either_end(Search& search, const Path& path, int64_t size) {
  return attempt_cropped(search, path, size, crop_end) || attempt_cropped(search, path, size, 0);
}

bool attempt_size(Search& search, const Path& path, int64_t size) {
  // A small recipe will be spelled out before long, and that shows which values matter.
  const auto has_its_values = [](const Node& node) {
    return has_contents(node) &&
           (!node.fill->set.empty() || element_count(node.fill->shape) > max_explicit_elements);
  };
  return attempt_shape(search, with_value(path, size)) ||
         (!search.paths(has_its_values).empty() && !fails_with_fresh_values(search) &&
          attempt_at_either_end(search, path, size));
}

}  // namespace

void rank_sizes(Search& search) {
  const std::vector<Path> sizes = search.paths(is_open_size);
  std::set<int64_t> values;
  for (const Path& path : sizes) values.insert(search.at(path).value);
  values.erase(0);
  if (values.empty()) return;
  const Edit rank = [&](Node& tree) {
    for (const Path& path : sizes) {
      Node& size = *node_at(tree, path);
      if (size.value > 0) size.value = 2 + std::distance(values.begin(), values.find(size.value));
    }
  };
  attempt_shape(search, rank);
}

void reset_sizes(Search& search) {
  search.for_each(is_open_size, [&](const Path& path) {
    attempt_size(search, path, simplest_value(Kind::size, search.at(path).range));
  });
}

void lower_sizes(Search& search) {
  search.for_each(is_open_size, [&](const Path& path) {
    const Node size = search.at(path);
    lower_size(size.value, size.range,
               [&](int64_t lower) { return attempt_size(search, path, lower); });
  });
}

void order_sizes(Search& search) {
  constexpr size_t most_partners = 4;
  const std::vector<Path> sizes = search.paths(of_kind(Kind::size));
  for (size_t first = 0; first < sizes.size(); ++first) {
    for (size_t second = std::min(sizes.size() - 1, first + most_partners); second > first;
         --second) {
      const int64_t a = search.at(sizes[first]).value;
      const int64_t b = search.at(sizes[second]).value;
      if (a > b &&
          attempt_shape(search, both(with_value(sizes[first], b), with_value(sizes[second], a)))) {
        return;
      }
    }
  }
}

void lower_sizes_afresh(Search& search) {
  constexpr int64_t rounds = 32;
  if (contents_of(search) != Contents::intricate || !is_quick_to_run(search)) return;
  search.for_each(is_open_size, [&](const Path& path) {
    const int64_t lower = search.at(path).value - 1;
    for (int64_t round = 0; round < rounds && lower > 0; ++round) {
      if (search.attempt(both(refill(round), with_value(path, lower)))) return;
    }
  });
}

void crop_sizes(Search& search) {
  constexpr int64_t most_slices = 64;
  search.for_each(is_open_size, [&](const Path& path) {
    const Node node = search.at(path);
    if (node.value == 0) return;
    if (attempt_at_either_end(search, path, node.value - 1)) {
      lower_size(node.value - 1, node.range,
                 [&](int64_t lower) { return attempt_at_either_end(search, path, lower); });
    } else {
      attempt_at_either_end(search, path, simplest_value(Kind::size, node.range));
    }
    // Slices out of the middle, for values that matter at both ends.
    const auto size = [&] { return search.at(path).value; };
    const auto has_overrides = [](const Node& node) {
      return node.fill && node.fill->set.size() > 1;
    };
    if (search.paths(has_overrides).empty()) return;
    for (int64_t slice = std::min(size() - 2, most_slices); slice > 0; --slice) {
      attempt_cropped(search, path, size() - 1, slice);
    }
  });
}

}  // namespace sf::engine
