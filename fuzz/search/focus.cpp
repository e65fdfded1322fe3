#include "fuzz/search/focus.h"

#include <algorithm>

#include "fuzz/workers/coverage.h"

namespace sf::runner {

void Focus::add(std::span<const uint8_t> counters, Parent parent) {
  const double seconds = parent.seconds;
  places_.resize(counters.size());
  const auto shared = std::make_shared<Parent>(std::move(parent));
  for_each_set(counters, [&](size_t counter) {
    if (places_[counter] == 0) {
      branches_.push_back({.least_seconds = seconds, .parent = shared});
      places_[counter] = branches_.size();
    }
    Branch& branch = branches_[places_[counter] - 1];
    branch.taken += seconds;
    branch.least_seconds = std::min(branch.least_seconds, seconds);
    // The newest takes over, so that changes which keep the branch add up, unless it is slow.
    if (seconds > 2 * branch.least_seconds) return;
    branch.tried += branch.parent->tried;
    branch.parent = shared;
  });
}

Focus::Parent* Focus::choose() {
  // Tries count too, or a branch that is taken once, as in an initialisation, would get them all.
  const auto least = std::ranges::min_element(branches_, {}, [](const Branch& branch) {
    return (3 * branch.taken) + branch.tried + branch.parent->tried;
  });
  if (least == branches_.end()) return nullptr;
  least->parent->tried += least->parent->seconds;
  return least->parent.get();
}

}  // namespace sf::runner
