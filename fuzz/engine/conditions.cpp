#include "fuzz/engine/conditions.h"

#include <algorithm>
#include <set>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/factors.h"

namespace sf::engine {
namespace {

bool mentions(const Expression& condition, std::string_view name) {
  return std::ranges::count(condition.names(), name) > 0;
}

void add_literals(const Expression::Term& term, std::set<int64_t>& literals) {
  if (term.operands.empty() && term.name.empty()) literals.insert(term.number);
  for (const Expression::Term& operand : term.operands) add_literals(operand, literals);
}

/// Meets one broken condition after another by changing one dim, and starts again from elsewhere if
/// that leads nowhere. Bounds are narrow and conditions cheap, so it simply tries the values.
class DimSearch {
 public:
  struct Free {
    /// Among the dims, and among the root's children.
    size_t dim = 0;
    size_t child = 0;
    Range range;
  };

  DimSearch(const Case& base, std::span<const Expression> conditions, Random& random)
      : start_(base.dims), conditions_(conditions), random_(random) {
    constexpr int64_t longest_solved_list = 512;
    for (size_t child = 0; child < base.tree.children.size(); ++child) {
      const Node& node = base.tree.children[child];
      const auto dim = std::ranges::find(start_, node.name, &Dims::value_type::first);
      const auto names_it = [&](const Expression& one) { return mentions(one, node.name); };
      if (!(node.is_count() || node.is_list() || node.kind == Kind::flag) || dim == start_.end() ||
          std::ranges::none_of(conditions, names_it)) {
        continue;
      }
      const int64_t most =
          node.is_list() ? std::max(longest_solved_list, node.length()) : INT64_MAX;
      free_.push_back({static_cast<size_t>(dim - start_.begin()), child,
                       Range::integers(node.range.lo, std::min(node.range.hi, most))});
    }
    for (const Expression& condition : conditions) add_literals(condition.root(), literals_);
    constexpr int64_t largest_factored = int64_t{1} << 32;
    for (const int64_t literal : literals_) {
      if (literal <= largest_factored)
        std::ranges::copy(divisors_of(literal), std::back_inserter(divisors_));
    }
  }

  const std::vector<Free>& free() const { return free_; }

  std::optional<Dims> solve() {
    constexpr int64_t most_tries = 100000;
    dims_ = start_;
    for (bool is_first = true; !descend(); is_first = false) {
      if (is_first && scale_a_pair()) break;
      if (free_.size() < 2 || ++tries_ > most_tries) return std::nullopt;
      dims_ = start_;
      do {
        const Free& one = random_.one_of(free_);
        dims_[one.dim].second = fresh_value(one.range);
      } while (random_.percent(50));
    }
    return dims_;
  }

 private:
  /// Two sizes that must keep their ratio cannot move one at a time.
  bool scale_a_pair() {
    constexpr int64_t largest_factor = 256;
    constexpr size_t most_paired = 6;
    for (size_t first = 0; first < std::min(free_.size(), most_paired); ++first) {
      for (size_t second = 0; second < first; ++second) {
        dims_ = start_;
        for (int64_t factor = 2; factor <= largest_factor; ++factor) {
          const auto scale = [&](const Free& one) {
            dims_[one.dim].second = saturating_multiply(start_[one.dim].second, factor);
            return one.range.holds(dims_[one.dim].second);
          };
          if (!scale(free_[first]) || !scale(free_[second])) break;
          if (all_hold(conditions_, dims_)) return true;
        }
      }
    }
    return false;
  }

  /// A product equals a number only if each of its factors divides that.
  int64_t fresh_value(const Range& range) {
    if (!divisors_.empty() && random_.percent(50)) {
      if (const int64_t divisor = random_.one_of(divisors_); range.holds(divisor)) return divisor;
    }
    const int64_t least = std::clamp<int64_t>(0, range.lo, range.hi);
    const int64_t reach = saturating_add(least, int64_t{1} << random_.between(2, 8));
    return random_.between(least, std::min(reach, range.hi));
  }

  bool descend() {
    for (size_t step = 0; step <= free_.size(); ++step) {
      const auto broken = std::ranges::find_if_not(
          conditions_, [&](const Expression& one) { return one.holds(dims_); });
      if (broken == conditions_.end()) return true;
      if (!meet(*broken)) return false;
    }
    return all_hold(conditions_, dims_);
  }

  /// By the change that breaks the fewest others.
  bool meet(const Expression& condition) {
    std::optional<std::pair<size_t, int64_t>> best;
    int64_t fewest = INT64_MAX;
    const size_t first = random_.below(std::max<size_t>(free_.size(), 1));
    for (size_t turn = 0; turn < free_.size() && fewest > 0; ++turn) {
      const Free& one = free_[(first + turn) % free_.size()];
      if (!mentions(condition, dims_[one.dim].first)) continue;
      int64_t& value = dims_[one.dim].second;
      const int64_t before = value;
      for (const int64_t candidate : candidates(one.range, before)) {
        value = candidate;
        ++tries_;
        if (!condition.holds(dims_)) continue;
        const int64_t broken = std::ranges::count_if(
            conditions_, [&](const Expression& other) { return !other.holds(dims_); });
        tries_ += std::ssize(conditions_);
        if (broken < fewest) best = {one.dim, candidate};
        fewest = std::min(fewest, broken);
        if (fewest == 0) break;
      }
      value = before;
    }
    if (best) dims_[best->first].second = best->second;
    return best.has_value();
  }

  /// The nearest first. Beyond those, what the conditions' own numbers suggest.
  std::vector<int64_t> candidates(const Range& range, int64_t value) const {
    std::vector<int64_t> values;
    const auto add_around = [&](int64_t centre, int64_t reach) {
      for (int64_t distance = 0; distance <= reach; ++distance) {
        const int64_t above = saturating_add(centre, distance);
        const int64_t below = saturating_add(centre, -distance);
        if (above > range.hi && below < range.lo) break;
        if (range.holds(below)) values.push_back(below);
        if (range.holds(above) && distance > 0) values.push_back(above);
      }
    };
    add_around(value, default_max_size);
    if (saturating_add(range.lo, default_max_size) >= range.hi) return values;
    for (const int64_t literal : literals_) {
      add_around(literal, 128);
      add_around(-literal, 1);
      for (const int64_t divisor : literals_)
        add_around(literal / std::max<int64_t>(divisor, 1), 1);
      for (const auto& [name, divisor] : dims_)
        add_around(literal / std::max<int64_t>(divisor, 1), 1);
    }
    return values;
  }

  const Dims& start_;
  std::span<const Expression> conditions_;
  Random& random_;
  std::vector<Free> free_;
  std::set<int64_t> literals_;
  std::vector<int64_t> divisors_;
  Dims dims_;
  int64_t tries_ = 0;
};

}  // namespace

bool all_hold(std::span<const Expression> conditions, const Dims& dims) {
  return std::ranges::all_of(conditions, [&](const Expression& one) { return one.holds(dims); });
}

std::optional<Node> draft_where(const Case& base, std::span<const Expression> conditions,
                                bool wants_small, Random& random) {
  DimSearch search(base, conditions, random);
  const std::optional<Dims> dims = search.solve();
  if (!dims) return std::nullopt;
  Node draft = base.tree;
  for (Node& node : draft.children) {
    if (wants_small && node.kind == Kind::size) reset(node);
  }
  for (const DimSearch::Free& one : search.free()) {
    const int64_t value = (*dims)[one.dim].second;
    Node& node = draft.children[one.child];
    if (!node.is_list()) {
      node.value = value;
      continue;
    }
    if (value < node.length()) erase_elements(draft, {one.child}, value, node.length() - value);
    while (node.length() < value) {
      insert_element(draft, {one.child}, node.length(),
                     node.children.empty() ? Node{} : random.one_of(node.children));
    }
  }
  return draft;
}

}  // namespace sf::engine
