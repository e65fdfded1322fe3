// Shrinks a very large case: its values at a stroke, and then its sizes, from the powers of two up.
#include "fuzz/engine/shrink.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/edit.h"
#include "fuzz/engine/factors.h"
#include "fuzz/engine/large/large.h"

namespace sf::engine {
namespace {

using FailsAt = std::function<bool(int64_t)>;

/// The greatest number below `end` that is just past a power of two, alone or times `unit`.
int64_t just_past_a_power(int64_t end, int64_t unit) {
  const auto in_units_of = [&](int64_t step) {
    const auto most = static_cast<uint64_t>(saturating_multiply(end - 1, step) - 1);
    return (static_cast<int64_t>(std::bit_floor(most)) / step) + 1;
  };
  return std::max(in_units_of(1), in_units_of(unit));
}

/// Seeks the least number above `passing` that fails, as `failing` does.
void seek_least(int64_t passing, int64_t failing, int64_t unit, const FailsAt& fails) {
  while (failing - passing > 1) {
    const int64_t guess = just_past_a_power(failing, unit);
    if (guess <= passing) break;
    if (!fails(guess)) {
      passing = guess;
      break;
    }
    failing = guess - 1;
    if (failing <= passing || !fails(failing)) return;
  }
  // Rounding hides the first few steps past a limit.
  for (int64_t step = 1; failing - passing > 1; step = saturating_multiply(step, 4)) {
    const int64_t next = passing + std::min(step, (failing - passing) / 2);
    (fails(next) ? failing : passing) = next;
  }
}

/// So that the values at an array's end stay there as it gets shorter.
void count_from_the_end(Node& node) {
  constexpr int64_t last_few = 4;
  const int64_t count = node.fill ? element_count(node.fill->shape) : 0;
  if (count <= max_explicit_elements) return;
  edit_fill(node, [&](Fill& fill) {
    for (Fill::Element& element : fill.set) {
      if (element.position >= count - last_few) element.position -= count;
    }
  });
}

class VeryLargeShrink {
 public:
  VeryLargeShrink(Case failing, Oracle& oracle) : best_(std::move(failing)), oracle_(oracle) {}

  Case run() && {
    if (!try_as_ordinary()) {
      simplify_draws();
      lower_sizes();
      if (!try_as_ordinary()) return std::move(best_);
    }
    return shrink(std::move(best_), oracle_);
  }

 private:
  bool attempt(const std::function<void(Node&)>& edit) {
    if (oracle_.should_stop()) return false;
    Node draft = best_.tree;
    visit(draft, count_from_the_end);
    edit(draft);
    std::optional<Case> item = oracle_.rebuild(draft, max_case_elements);
    if (!item || !tried_.insert(hash_of(item->tree)).second) return false;
    const auto rank = [](const Node& tree) { return std::pair(volume_of(tree), complexity(tree)); };
    if (rank(item->tree) >= rank(best_.tree) || !oracle_.fails(*item)) return false;
    best_ = std::move(*item);
    oracle_.on_smaller(best_);
    return true;
  }

  /// An edit may change what is drawn after it, so the path may no longer lead anywhere.
  bool attempt_at(const Path& path, const std::function<void(Node&)>& edit) {
    const Node* node = node_at(best_.tree, path);
    return node != nullptr && !is_simplest(*node) &&
           attempt([&](Node& tree) { edit(*node_at(tree, path)); });
  }

  bool try_as_ordinary() {
    return volume_of(best_.tree) <= ordinary_volume && attempt([](Node& tree) {
             std::erase_if(tree.children,
                           [](const Node& one) { return one.name == very_large_mark; });
           });
  }

  void simplify_draws() {
    for (size_t next = 0;; ++next) {
      const std::vector<Path> draws = paths_where(best_.tree, [](const Node& node) {
        return node.kind != Kind::group && node.kind != Kind::size && node.name != very_large_mark;
      });
      if (next >= draws.size()) return;
      const Path& path = draws[next];
      if (const Node& node = *node_at(best_.tree, path); node.kind == Kind::list) {
        shorten_list(path);
      } else if (node.kind == Kind::array) {
        simplify_values(path);
      } else if (node.kind != Kind::axes) {
        attempt_at(path, reset);
      }
    }
  }

  /// From the front, since it is the last element that was made large.
  void shorten_list(const Path& path) {
    const Node& list = *node_at(best_.tree, path);
    seek_least(list.range.lo - 1, list.length(), 1, [&](int64_t length) {
      return attempt([&](Node& tree) {
        erase_elements(tree, path, 0, node_at(tree, path)->length() - length);
      });
    });
  }

  void simplify_values(const Path& path) {
    const auto attempt_fill = [&](const std::function<void(Fill&)>& change) {
      return attempt_at(path, [&](Node& node) { edit_fill(node, change); });
    };
    const auto constant = [&](Pattern pattern, const std::vector<Fill::Element>& set = {}) {
      return attempt_fill([&](Fill& fill) {
        fill.pattern = pattern;
        fill.set = set;
      });
    };
    // With one odd value at the end, the least size does not depend on the luck of a pattern.
    if (std::ranges::none_of(std::array{Pattern::zeros, Pattern::ones, Pattern::max}, constant))
      constant(Pattern::zeros, {{-1, int64_t{1}}});
  }

  std::vector<Path> long_sizes() const {
    return paths_where(best_.tree, [](const Node& node) {
      return node.kind == Kind::size && node.value > simplest_value(node.kind, node.range);
    });
  }

  /// The elements of the largest array, for each one of `count`.
  int64_t unit_of(int64_t count) const {
    int64_t most = count;
    visit(best_.tree, [&](const Node& node) {
      if (node.fill) most = std::max(most, element_count(node.fill->shape));
    });
    return most / count;
  }

  void lower_sizes() {
    for (const Path& path : long_sizes()) attempt_at(path, reset);
    if (lower_product()) return;
    for (const Path& path : long_sizes()) {
      const Node* size = node_at(best_.tree, path);
      if (size == nullptr || size->kind != Kind::size || size->value < 1) continue;
      seek_least(
          simplest_value(Kind::size, size->range), size->value, unit_of(size->value),
          [&](int64_t value) { return attempt_at(path, [&](Node& node) { node.value = value; }); });
    }
  }

  /// False if more than the product of the sizes matters.
  bool lower_product() {
    std::vector<Path> sizes = long_sizes();
    // One that was left this short is needed as it is, as a number of classes may be.
    std::erase_if(sizes, [&](const Path& path) { return node_at(best_.tree, path)->value < 4; });
    if (sizes.size() < 2) return false;
    std::vector<Range> ranges;
    int64_t product = 1;
    for (const Path& path : sizes) {
      ranges.push_back(node_at(best_.tree, path)->range);
      product = saturating_multiply(product, node_at(best_.tree, path)->value);
    }
    if (product > very_large_max_elements) return false;
    const auto fails_at = [&](int64_t least) {
      // The bounds may leave no way to make a product, as when it is a prime.
      constexpr int64_t most_products = 256;
      std::vector<Shape> shapes;
      for (int64_t more = 0; shapes.empty() && more < most_products; ++more)
        shapes = factorings_of(least + more, ranges, 1);
      if (shapes.empty()) return false;
      return attempt([&](Node& tree) {
        for (size_t axis = 0; axis < sizes.size(); ++axis) {
          if (Node* size = node_at(tree, sizes[axis])) size->value = shapes[0][axis];
        }
      });
    };
    const int64_t unit = unit_of(product);
    const int64_t lower = product - (product / 64) - 1;
    if (!fails_at(lower)) return false;
    seek_least(1, lower, unit, fails_at);
    return true;
  }

  Case best_;
  Oracle& oracle_;
  std::unordered_set<uint64_t> tried_;
};

}  // namespace

Case shrink_very_large(Case failing, Oracle& oracle) {
  return VeryLargeShrink(std::move(failing), oracle).run();
}

}  // namespace sf::engine
