#include "fuzz/engine/operands.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/factors.h"

namespace sf::engine {
namespace {

class Guesser {
 public:
  Guesser(int64_t operand, int64_t wanted, Random& random)
      : operand_(operand), wanted_(wanted), change_(wanted - operand), random_(random) {}

  std::vector<Guess> all(const Node& tree) && {
    const auto is_free = [](const Node& node) {
      // So that no arithmetic below overflows.
      constexpr int64_t most = int64_t{1} << 31;
      return (node.is_count() || node.is_list() || node.kind == Kind::reference) &&
             node.range.lo < node.range.hi && number_of(node) > -most && number_of(node) < most;
    };
    for (Path& path : paths_where(tree, is_free)) {
      node_ = node_at(tree, path);
      role_ = role_of(tree, path);
      path_ = std::move(path);
      const int64_t number = number_of(*node_);
      as_term(number);
      if (number > 0 && operand_ > 0 && wanted_ > 0) as_factor(number);
      if (number > operand_ && operand_ >= 0 && wanted_ >= 0) as_dividend(number);
    }
    std::vector<Guess> guesses;
    guesses.reserve(by_role_.size());
    for (auto& [role, choice] : by_role_) guesses.push_back(std::move(choice.guess));
    return guesses;
  }

 private:
  void as_term(int64_t number) {
    // Many numbers are 0 or 1, so such a match says little.
    const double if_equal = std::abs(operand_) > 1 ? 16 : 3;
    const int64_t gap = std::abs(number - operand_);
    offer(number + change_, gap == 0 ? if_equal : gap == 1 ? 2 : 0.5);
    offer(number - change_, node_->kind == Kind::reference ? 1 : 0.2);
  }

  void as_factor(int64_t number) {
    if (operand_ % number != 0) return;
    const int64_t rest = operand_ / number;
    const double weight = number > 1 ? 3 : 0.5;
    if (number > 1 && rest % number == 0) {
      const int64_t others = rest / number;
      const double root = std::sqrt(static_cast<double>(wanted_) / static_cast<double>(others));
      offer(static_cast<int64_t>(root) + random_.between(0, 1), 2 * weight);
    }
    if (rest == 1) return;
    if (wanted_ % rest == 0) return offer(wanted_ / rest, 2 * weight);
    offer((wanted_ / rest) + random_.between(0, 1), weight);
    // For an exact product another factor has to change too, which is the next step.
    std::vector<int64_t> divisors = divisors_of(wanted_);
    std::erase_if(divisors, [&](int64_t divisor) { return !node_->range.holds(divisor); });
    if (!divisors.empty()) offer(random_.one_of(divisors), weight / 2);
  }

  void as_dividend(int64_t number) {
    // Whatever the modulus of a remainder, it divides this, and is above both remainders.
    if (const int64_t multiple = number - operand_; multiple > wanted_ && multiple > operand_) {
      const auto power = std::bit_ceil(static_cast<uint64_t>(std::max(operand_, wanted_)) + 1);
      const double weight = multiple % static_cast<int64_t>(power) == 0 ? 3 : 1.5;
      offer(number + change_, weight);
      offer(wanted_ > 0 ? wanted_ : 2 * multiple, weight / 2);
    }
    if (operand_ == 0) return;
    for (int64_t divisor = 2; divisor <= 2 * number / operand_; divisor *= 2) {
      if (number / divisor == operand_ || (number + divisor - 1) / divisor == operand_)
        offer(number + (change_ * divisor), operand_ > 1 ? 2 : 0.5);
    }
  }

  /// The role keeps one of its offers, by their weights, and is as likely as its best.
  void offer(int64_t value, double weight) {
    int64_t allowed = std::clamp(value, node_->range.lo, node_->range.hi);
    if (allowed != value) weight /= 4;
    if (allowed == number_of(*node_)) {
      // It is the operand, and at its bound. Another draw may lift that.
      if (allowed != operand_ || value != wanted_ || value == allowed) return;
      allowed = value;
    }
    if (node_->kind == Kind::size) weight *= 2;
    Choice& choice = by_role_[role_];
    // Squared, or the weak offers of a long list would outweigh its one match.
    const double best = std::max(choice.guess.weight, weight);
    if (takes_over(weight * weight, choice.total, random_)) choice.guess = {path_, role_, allowed};
    choice.guess.weight = best;
  }

  struct Choice {
    Guess guess;
    double total = 0;
  };

  int64_t operand_;
  int64_t wanted_;
  int64_t change_;
  Random& random_;
  std::map<uint64_t, Choice> by_role_;
  // The draw at hand.
  const Node* node_ = nullptr;
  Path path_;
  uint64_t role_ = 0;
};

}  // namespace

std::vector<Guess> guesses_for(const Node& tree, int64_t operand, int64_t wanted, Random& random) {
  return Guesser(operand, wanted, random).all(tree);
}

}  // namespace sf::engine
