// Passes that lower one choice or number at a time.
#include <algorithm>

#include "fuzz/engine/shrink/passes.h"
#include "fuzz/engine/shrink/slots.h"

namespace sf::engine {
namespace {

/// The longest list of candidates that a pass tries one by one.
constexpr int64_t most_scanned = 64;

void sort_permutation(Search& search, const Path& path) {
  if (search.attempt_at(path, reset)) return;
  for (int64_t place = 0; place < search.at(path).length(); ++place) {
    const std::vector<Node>& entries = search.at(path).children;
    if (entries[place].value == place) continue;
    const auto holder = std::ranges::find(entries, place, &Node::value) - entries.begin();
    const auto swap = [&](Node& node) { std::swap(node.children[place], node.children[holder]); };
    // Sliding the entry into place keeps the order of the others, where a swap does not.
    const auto slide = [&](Node& node) {
      const auto first = node.children.begin();
      std::rotate(first + std::min(place, holder), first + holder, first + holder + 1);
    };
    if (!search.attempt_at(path, swap)) search.attempt_at(path, slide);
  }
  // The least permutation that is not in order: enough for a fault that needs any disorder.
  search.attempt_at(path, [](Node& node) {
    std::ranges::sort(node.children, {}, &Node::value);
    if (node.length() > 1) std::swap(node.children.back(), node.children[node.length() - 2]);
  });
}

}  // namespace

void scan_integers(Search& search) {
  const auto is_open = [](const Node& node) {
    return node.kind == Kind::integer && !is_simplest(node);
  };
  search.for_each(is_open, [&](const Path& path) {
    const Node node = search.at(path);
    const int64_t simplest = simplest_value(node.kind, node.range);
    const int64_t distance = node.value - simplest;
    // An integer that its generator bounds is a setting such as a stride, and any value may be
    // special. Otherwise only a period is worth the calls.
    const bool is_setting = node.range.hi < saturating_add(node.range.lo, 1 << 16);
    if (is_setting && -most_scanned <= distance && distance <= most_scanned) {
      for (int64_t step = 1; step <= std::abs(distance); ++step) {
        for (const int64_t value :
             {saturating_add(simplest, step), saturating_add(simplest, -step)}) {
          if (search.attempt_value(path, value)) return;
        }
      }
      return;
    }
    for (const int64_t length : {3, 4, 5, 7, 8, 16, 32, 64, 256, 1024}) {
      const int64_t period = distance > 0 ? length : -length;
      const int64_t periods = distance / period;
      if (periods < 3 || !search.attempt_value(path, node.value - period)) continue;
      bisect(0, periods, [&](uint64_t count) {
        return search.attempt_value(
            path, node.value - ((periods - static_cast<int64_t>(count) + 1) * period));
      });
      return;
    }
  });
}

void lower_choices(Search& search) {
  const auto is_choice = [](const Node& node) {
    return is_off_first(node) && node.kind != Kind::size && node.kind != Kind::axes;
  };
  search.attempt([&](Node& tree) {
    visit(tree, [&](Node& node) {
      if (is_choice(node)) reset(node);
    });
  });
  search.for_each(is_choice, [&](const Path& path) {
    if (search.at(path).kind == Kind::permutation) {
      sort_permutation(search, path);
      return;
    }
    for (int64_t index = 0; index < search.at(path).value; ++index) {
      search.attempt_value(path, index);
    }
  });
}

void lower_numbers(Search& search) {
  const auto is_number = [](const Node& node) {
    return (node.kind == Kind::integer || node.kind == Kind::reference ||
            node.kind == Kind::real) &&
           !is_simplest(node);
  };
  search.for_each(is_number, [&](const Path& path) {
    const Node node = search.at(path);
    lower_number(
        node.kind, node.range.is_real ? Number(node.real) : Number(node.value), node.range,
        [&](Number lower) {
          return search.attempt([&](Node& tree) { set_slot(tree, {path, node.kind}, lower); });
        });
  });
}

// An index has no order that bisection could use.
void lower_references(Search& search) {
  search.for_each(of_kind(Kind::reference), [&](const Path& path) {
    for (int64_t index = 0; index < std::min(search.at(path).value, most_scanned); ++index) {
      search.attempt_value(path, index);
    }
  });
}

}  // namespace sf::engine
