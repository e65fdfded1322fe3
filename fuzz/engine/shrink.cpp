#include "fuzz/engine/shrink.h"

#include <algorithm>
#include <vector>

#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

using Pass = void (*)(Search&);

/// Each stage runs only on a case that all before it have given up on. So the shapes are small
/// before any call goes to a value, and the passes that cost most see only a case that is small.
const std::vector<std::vector<Pass>> stages = {
    {reset_everything, rank_sizes, hoist_children, flatten_lists, relabel_integers, delete_elements,
     lower_namesakes, reset_sizes, lower_choices, lower_sizes, reset_groups, rank_numbers,
     lower_near_integers, lower_numbers, order_elements},
    {order_sizes},
    {reset_values, prune_arrays},
    {crop_sizes},
    {lower_sizes_afresh},
    {lower_array_values},
    {hoist_subtrees},
    {lower_choices_afresh},
    {merge_elements},
    {move_elements},
    {delete_with_dependants},
    {lower_equal_numbers},
    {lower_pairs},
    {exchange_choices},
    {move_size},
    {lower_all_counts},
    {scan_sizes},
    {factor_sizes},
    {scan_integers},
    {shift_array_values},
    {swap_slices},
    {scale_reals},
    {lower_with_neighbours},
    {hand_numbers_on},
    {lower_against_extremes},
    {swap_siblings},
    {move_to_namesakes},
    {lower_references},
    {trade},
    {try_small_shapes}};

}  // namespace

ShrinkState::ShrinkState(Case failing)
    : best(std::move(failing)),
      best_complexity(complexity(best.tree)),
      max_elements(std::max<int64_t>(4 * best_complexity.array_elements, int64_t{1} << 18)) {}

bool shrink_step(ShrinkState& state, Oracle& oracle) {
  const std::vector<Pass>& stage = stages.at(state.stage);
  const Pass pass = stage.at(state.next_pass++);
  Search search(state, oracle);
  try {
    pass(search);
  } catch (const Search::Stopped&) {
    return false;
  }
  if (state.next_pass < stage.size()) return true;
  state.next_pass = 0;
  const bool is_last = ++state.stage == stages.size();
  // Two related draws can take turns to creep down by one, so the later stages may not wait for
  // ever.
  constexpr int most_rounds = 8;
  if (state.improved_this_round && (state.rounds < most_rounds || is_last)) {
    state.rounds = is_last ? 0 : state.rounds + 1;
    state.stage = 0;
    state.improved_this_round = false;
  }
  return state.stage < stages.size();
}

Case shrink(Case failing, Oracle& oracle) {
  ShrinkState state(std::move(failing));
  while (shrink_step(state, oracle)) {
  }
  return std::move(state.best);
}

}  // namespace sf::engine
