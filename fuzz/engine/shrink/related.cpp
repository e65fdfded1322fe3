// Passes over draws that a failure ties together, so that none can move alone.
#include <algorithm>
#include <map>
#include <numeric>

#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// The sets of two or more wanted nodes that have the same key, in draw order.
std::vector<std::vector<Path>> sets_by(const Search& search, const NodeFilter& wanted,
                                       const std::function<uint64_t(const Path&)>& key) {
  std::map<uint64_t, std::vector<Path>> by_key;
  for (const Path& path : search.paths(wanted)) by_key[key(path)].push_back(path);
  std::vector<std::vector<Path>> sets;
  for (auto& [unused, paths] : by_key) {
    if (paths.size() > 1) sets.push_back(std::move(paths));
  }
  std::ranges::sort(sets);
  return sets;
}

bool attempt_on_all(Search& search, const std::vector<Path>& paths, Kind kind, const Edit& edit) {
  return search.attempt([&](Node& tree) {
    for (const Path& path : paths) {
      Node* node = node_at(tree, path);
      if (node != nullptr && node->kind == kind) edit(*node);
    }
  });
}

bool is_lowerable_count(const Node& node) { return node.is_count() && !is_simplest(node); }

/// Lowers the first of two counts while the second follows it.
void lower_pair(Search& search, const Path& first, const Path& second) {
  const Node a = search.at(first);
  const Node b = search.at(second);
  if (!is_lowerable_count(a) || !b.is_count()) return;
  const bool reshapes = a.kind == Kind::size || b.kind == Kind::size;
  const auto attempt = [&](int64_t new_a, int64_t new_b) {
    const auto edit = [&](Node& tree) {
      set_value_at(tree, first, new_a);
      set_value_at(tree, second, new_b);
    };
    return a.range.holds(new_a) && b.range.holds(new_b) &&
           (reshapes ? attempt_shape(search, edit) : search.attempt(edit));
  };
  if (attempt(b.value, a.value)) {
    lower_pair(search, first, second);
    return;
  }

  const auto fall = [&](int64_t lower) {
    return saturating_add(a.value, saturating_multiply(lower, -1));
  };
  const auto keep_offset = [&](int64_t lower) {
    return attempt(lower, saturating_add(b.value, saturating_multiply(fall(lower), -1)));
  };
  const auto keep_total = [&](int64_t lower) {
    return attempt(lower, saturating_add(b.value, fall(lower)));
  };
  const int64_t simplest = simplest_value(a.kind, a.range);
  const int64_t step = a.value > simplest ? 1 : -1;
  for (const AcceptInteger& follow : {AcceptInteger(keep_offset), AcceptInteger(keep_total)}) {
    if (follow(simplest)) return;
    if (follow(a.value - step) || (a.value - step != simplest && follow(a.value - (2 * step)))) {
      lower_number(a.kind, search.at(first).value, a.range,
                   [&](Number lower) { return follow(to_integer(lower)); });
      return;
    }
  }

  // A total that overflows: the sum wraps round the range.
  const __int128_t span = __int128_t{b.range.hi} - b.range.lo + 1;
  const __int128_t sum = __int128_t{b.value} + a.value - simplest - b.range.lo;
  if (!reshapes &&
      attempt(simplest, static_cast<int64_t>(b.range.lo + (((sum % span) + span) % span)))) {
    return;
  }

  if (a.value <= 0 || b.value <= 0 || (a.value == b.value && !reshapes)) return;
  const int64_t common = std::gcd(a.value, b.value);
  lower_size(common, Range::integers(1, common), [&](int64_t factor) {
    return attempt(a.value / common * factor, b.value / common * factor);
  });
}

}  // namespace

void lower_namesakes(Search& search) {
  const auto is_open = [](const Node& node) {
    return node.kind != Kind::group && !is_simplest(node);
  };
  const auto role = [&](const Path& path) { return role_of(search.tree(), path); };
  for (const std::vector<Path>& paths : sets_by(search, is_open, role)) {
    const Kind kind = search.at(paths[0]).kind;
    // An earlier gain may have removed them.
    if (kind == Kind::group) continue;
    if (attempt_on_all(search, paths, kind, reset) || kind != Kind::size) continue;
    // A ceiling brings many large sizes down in a few calls.
    int64_t largest = 0;
    for (const Path& path : paths) largest = std::max(largest, search.at(path).value);
    for (int64_t ceiling = 2; ceiling < largest; ceiling *= 2) {
      const auto cap = [&](Node& node) { node.value = std::min(node.value, ceiling); };
      if (attempt_on_all(search, paths, kind, cap)) break;
    }
  }
}

void lower_pairs(Search& search) {
  // Related draws are mostly near each other, and trying every pair would be quadratic.
  constexpr int most_partners = 8;
  search.for_each(is_lowerable_count, [&](const Path& first) {
    const Kind kind = search.at(first).kind;
    // A size and an integer, such as a length and a stride, only if both can fall.
    const auto is_partner = [&](const Node& node) {
      return node.kind == kind || is_lowerable_count(node);
    };
    int partners = 0;
    for (const Path& second : search.paths(is_partner)) {
      if (second > first && partners++ < most_partners) lower_pair(search, first, second);
    }
  });
}

void lower_all_counts(Search& search) {
  const auto is_high = [](const Node& node) { return is_lowerable_count(node) && node.value > 0; };
  if (search.paths(is_high).size() < 3 || search.paths(is_open_size).empty()) return;
  attempt_shape(search, [&](Node& tree) {
    visit(tree, [&](Node& node) {
      if (is_high(node)) --node.value;
    });
  });
}

}  // namespace sf::engine
