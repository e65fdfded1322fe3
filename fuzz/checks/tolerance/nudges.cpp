// An ill-conditioned problem: any correct code errs as if its inputs were a little off.
#include <algorithm>

#include "fuzz/checks/tolerance/model.h"

namespace sf::checks {

void ToleranceModel::drop_what_nudges_move(uint64_t trials) {
  for (; can_nudge_ && nudges_ < trials && !suspects_.empty(); ++nudges_) {
    if (nudges_ >= 4 && is_hopeless(&Suspect::move)) return;
    nudge(Nudge::rounding, nudges_, &Suspect::move);
    drop_moved([&](const Suspect& one) {
      return comparison_.rules.excuses_jumps || !is_jump(one, one.move) ? margin() * one.move : 0;
    });
  }
}

// They reach a threshold that is further off, and tell a steep slope from a jump.
void ToleranceModel::drop_what_long_nudges_move() {
  const bool excuses_jumps = comparison_.rules.excuses_jumps;
  // In half precision they are so long that they would excuse any smooth function.
  if (!can_nudge_ || (is_whole_ ? !excuses_jumps : is_half(precision_))) return;
  const auto may_gain = [&](const Suspect& one) {
    return excuses_jumps ? is_jump(one, one.error)
                         : one.error <= margin() * one.move && one.move < HUGE_VAL;
  };
  for (uint64_t trial = 0; trial < 8; ++trial) {
    if (suspects_.empty() || !std::ranges::all_of(suspects_, may_gain)) return;
    if (trial >= 2 && is_hopeless(&Suspect::long_move)) return;
    nudge(excuses_jumps ? Nudge::threshold : Nudge::slope, trial, &Suspect::long_move);
    drop_moved([&](const Suspect& one) {
      if (excuses_jumps) return 2 * one.long_move;
      return one.long_move > 4 * one.move ? margin() * one.move : 0;
    });
  }
}

// A bias rounds away the last digits of small inputs, and a normalisation after it magnifies that.
// The error must go with wider arguments, and the output must be far steeper than it usually is.
void ToleranceModel::drop_what_a_bias_rounds() {
  if (!can_nudge_ || is_half(precision_) || comparison_.rules.is_gradient) return;
  for (uint64_t trial = 0; trial < 8 && !suspects_.empty(); ++trial) {
    if (trial >= 2 && std::ranges::any_of(suspects_, [](const Suspect& one) {
          return one.error > 64 * one.absorbed_move;
        }))
      return;
    nudge(Nudge::absorbed, trial, &Suspect::absorbed_move);
    drop_moved([&](const Suspect& one) {
      const bool is_steep = one.absorbed_move > usual_error(precision_) * size_of(one) &&
                            one.absorbed_move < size_of(one) / 16;
      return is_steep && !stays_when_widened(one) ? margin() * one.absorbed_move : 0;
    });
  }
}

void ToleranceModel::nudge(Nudge kind, uint64_t trial, Move move) {
  // Each argument may be rounded to its own dtype, or to float32 if the result is no finer.
  const DType least = coarsest(comparison_.rules.precision, precision_ == f64 ? f64 : f32);
  const std::vector<double> moved =
      wanted_for(comparison_, nudged(comparison_.arguments, kind, least, trial));
  if (moved.empty()) return;
  const auto positions = static_cast<double>(count_elements(comparison_.arguments));
  const auto may_be_index = [&](double value) { return value >= 0 && value < positions; };
  for (Suspect& suspect : suspects_) {
    double change = gap(moved[suspect.position], suspect.want);
    // Equal values may lie any distance apart.
    if (change > 0 && is_whole_ && may_be_index(suspect.got) && may_be_index(suspect.want) &&
        sf::size_of(comparison_.got.dtype()) >= 4) {
      change = HUGE_VAL;
    }
    suspect.*move = std::max(suspect.*move, change);
  }
}

void ToleranceModel::drop_moved(const std::function<double(const Suspect&)>& allowed) {
  const auto is_covered = [&](const Suspect& one) { return one.error <= allowed(one); };
  const auto is_small = [&](const Suspect& one) {
    return one.error <= noise_factor() * usual_error(precision_) * size_of(one);
  };
  const auto needs_trust = [&](const Suspect& one) { return is_covered(one) && !is_small(one); };
  const bool trusts_moves = std::ranges::none_of(suspects_, needs_trust) || is_steady();
  std::erase_if(suspects_, [&](const Suspect& one) {
    if (!is_covered(one) || !(trusts_moves || is_small(one))) return false;
    jumps_.is_met |= is_jump(one, std::max(one.move, one.long_move));
    if (is_jump(one, one.error)) ++jumps_.elements;
    return true;
  });
}

// Whether many suspects are so far beyond their moves that more trials are wasted. Half precision
// has too few values for a few trials to break every tie.
bool ToleranceModel::is_hopeless(Move move) const {
  const auto unmoved = std::ranges::count_if(
      suspects_, [&](const Suspect& one) { return one.error > 64 * (one.*move); });
  return !is_half(precision_) && unmoved >= 64 && 2 * unmoved > std::ssize(suspects_);
}

// Whether the wanted side gives the same again. If it keeps state, its moves are not rounding.
bool ToleranceModel::is_steady() {
  if (!is_steady_) {
    const std::vector<double> again = wanted_for(comparison_, comparison_.arguments);
    is_steady_ = !again.empty() && std::ranges::all_of(suspects_, [&](const Suspect& one) {
      // Atomic additions differ from call to call, but by less than nudges do.
      const double change = gap(again[one.position], one.want);
      return change <= noise_factor() * usual_error(precision_) * size_of(one) ||
             (!is_whole_ && change < one.move / 8);
    });
  }
  return *is_steady_;
}

}  // namespace sf::checks
