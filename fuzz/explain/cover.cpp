#include "fuzz/explain/cover.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace sf::explain {
namespace {

/// Branch and bound: every passing case needs an atom that rules it out.
class Cover {
 public:
  Cover(const Table& table, const Set& failing) : passing_(table.evidence().passing.size()) {
    const std::vector<size_t> members = failing.members();
    for (const Table::Column& column : table.columns()) {
      for (const Atom& atom : Table::atoms_for(column, members)) {
        Set admits = where(atom, column.passing);
        if (admits.count() < passing_) options_.push_back({atom, atom.cost(), std::move(admits)});
      }
    }
    std::ranges::stable_sort(options_, {}, &Option::cost);
    std::set<Set> seen;
    std::erase_if(options_,
                  [&](const Option& option) { return !seen.insert(option.admits).second; });

    std::vector<size_t> admitted_by(passing_);
    for (const Option& option : options_) {
      for (const size_t index : option.admits.members()) ++admitted_by[index];
    }
    hardest_first_.resize(passing_);
    std::iota(hardest_first_.begin(), hardest_first_.end(), 0);
    std::ranges::stable_sort(hardest_first_, std::greater(),
                             [&](size_t index) { return admitted_by[index]; });
  }

  std::optional<Clause> cheapest(int limit) {
    // By rising limits, so that the steps are spent on the short clauses first.
    for (int ceiling = 50; !best_ && steps_left_ > 0 && limit_ < limit; ceiling += 20) {
      limit_ = std::min(ceiling, limit);
      extend(Set(passing_, true), 0);
    }
    return best_;
  }

 private:
  struct Option {
    Atom atom;
    int cost;
    Set admits;
  };

  void extend(const Set& admitted, int cost) {
    const auto hardest =
        std::ranges::find_if(hardest_first_, [&](size_t index) { return admitted.has(index); });
    if (hardest == hardest_first_.end()) {
      best_.emplace();
      for (const Option* option : chosen_) best_->push_back(option->atom);
      limit_ = cost;
      return;
    }
    for (const Option& option : options_) {
      if (cost + option.cost >= limit_) break;
      if (option.admits.has(*hardest)) continue;
      const bool is_last = cost + option.cost + options_.front().cost >= limit_;
      if (is_last && option.admits.meets(admitted)) continue;
      if (--steps_left_ <= 0) return;
      chosen_.push_back(&option);
      extend(admitted & option.admits, cost + option.cost);
      chosen_.pop_back();
    }
  }

  size_t passing_;
  std::vector<Option> options_;
  std::vector<size_t> hardest_first_;
  std::vector<const Option*> chosen_;
  std::optional<Clause> best_;
  int limit_ = 0;
  int64_t steps_left_ = 20000;
};

}  // namespace

std::optional<Clause> cheapest_clause(const Table& table, const Set& failing, int limit) {
  return Cover(table, failing).cheapest(limit);
}

}  // namespace sf::explain
