#include "fuzz/engine/shrink.h"

#include <algorithm>
#include <array>

#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

using Pass = void (*)(Search&);

/// These repeat until none of them helps.
constexpr auto quick_passes = std::to_array<Pass>(
    {reset_everything, hoist_children, flatten_lists, relabel_integers, delete_elements,
     lower_namesakes, lower_sizes, lower_choices, reset_groups, simplify_arrays, rank_numbers,
     lower_near_integers, lower_numbers, order_elements});

/// These cost more calls, so each runs only on a case that all before it have given up on.
constexpr auto slow_passes = std::to_array<Pass>({hoist_subtrees,
                                                  lower_choices_afresh,
                                                  merge_elements,
                                                  move_elements,
                                                  delete_with_dependants,
                                                  lower_equal_numbers,
                                                  scan_sizes,
                                                  lower_pairs,
                                                  scan_integers,
                                                  move_array_values,
                                                  swap_slices,
                                                  scale_reals,
                                                  lower_with_neighbours,
                                                  hand_numbers_on,
                                                  lower_against_extremes,
                                                  swap_siblings,
                                                  move_to_namesakes,
                                                  lower_references,
                                                  exchange_choices,
                                                  trade_contents,
                                                  trade,
                                                  try_small_shapes});

}  // namespace

ShrinkState::ShrinkState(Case failing)
    : best(std::move(failing)),
      best_complexity(complexity(best.tree)),
      max_elements(std::max<int64_t>(4 * best_complexity.array_elements, int64_t{1} << 18)) {}

bool shrink_step(ShrinkState& state, Oracle& oracle) {
  const size_t pass = state.next_pass++;
  const bool is_quick = pass < quick_passes.size();
  Search search(state, oracle);
  try {
    const Pass run = is_quick ? quick_passes.at(pass) : slow_passes.at(pass - quick_passes.size());
    if (run != try_small_shapes || oracle.may_start_afresh()) run(search);
  } catch (const Search::Stopped&) {
    return false;
  }
  // Two related draws can take turns to creep down by one, so the slow passes may not wait for
  // ever.
  constexpr int most_quick_rounds = 3;
  if (state.next_pass == quick_passes.size()) ++state.quick_rounds;
  const bool is_last = state.next_pass == quick_passes.size() + slow_passes.size();
  const bool sweeps_on = state.quick_rounds > most_quick_rounds && !is_last;
  if (state.improved_this_round && state.next_pass >= quick_passes.size() && !sweeps_on) {
    state.next_pass = 0;
    state.improved_this_round = false;
    if (is_last) state.quick_rounds = 0;
  }
  return state.next_pass < quick_passes.size() + slow_passes.size();
}

Case shrink(Case failing, Oracle& oracle) {
  ShrinkState state(std::move(failing));
  while (shrink_step(state, oracle)) {
  }
  return std::move(state.best);
}

}  // namespace sf::engine
