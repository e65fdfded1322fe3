#include "fuzz/search/focus.h"

#include <algorithm>
#include <cmath>

#include "fuzz/workers/coverage.h"
#include "fuzz/workers/tester.h"

namespace sf::runner {

bool Parent::load_tree(const engine::Generator& generator) {
  if (tree) return true;
  if (std::optional<engine::Case> item = case_from_fuzz_input(generator, input))
    tree = std::make_shared<engine::Node>(std::move(item->tree));
  return tree != nullptr;
}

void Focus::add(const Fuzzer& fuzzer, const ParentPtr& parent, bool is_probe) {
  ++inputs_;
  // A slow parent gets fewer mutants than a quick one, and more time.
  parent->cost = std::pow(parent->seconds + 2e-5, 0.7);
  const size_t known = branches_.size();
  const int64_t hits_before = changed_.empty() ? 0 : branches_[chosen_].hits;
  const size_t first_trait = fuzzer.branches.size();
  places_.resize(first_trait + fuzzer.traits.size());
  for_each_set(fuzzer.branches, [&](size_t counter) { take(counter, parent, is_probe); });
  for_each_set(fuzzer.traits,
               [&](size_t counter) { take(first_trait + counter, parent, is_probe); });

  const bool was_kept = !changed_.empty() && branches_[chosen_].hits > hits_before;
  if (branches_.size() > known) {
    const auto inherited =
        std::make_shared<engine::Risks>(was_kept ? risks().after(changed_) : engine::Risks());
    for (Branch& branch : std::span(branches_).subspan(known)) branch.risks = inherited;
  }
  end_mutant(was_kept);
}

void Focus::end_mutant(bool was_kept) {
  if (!changed_.empty()) branches_[chosen_].risks->learn(std::exchange(changed_, {}), was_kept);
  for (const size_t index : std::exchange(expected_, {})) {
    Branch& branch = branches_[index];
    // Or a branch that is taken once, as in an initialisation, would get all the mutants.
    if (std::exchange(branch.is_expected, false)) branch.attention += ++branch.losses;
  }
}

void Focus::take(size_t counter, const ParentPtr& parent, bool is_probe) {
  // A case without elements is quick, and hides nearly every fault.
  const double seconds = parent->seconds * (parent->is_empty ? 100 : 1);
  if (places_[counter] == 0) {
    branches_.push_back({.worth = std::sqrt(1 + (static_cast<double>(inputs_) / 50)),
                         .least_seconds = seconds,
                         .parent = parent});
    places_[counter] = branches_.size();
  }
  Branch& branch = branches_[places_[counter] - 1];
  ++branch.hits;
  if (branch.is_expected) branch.losses = 0;
  // What other inputs come to by the way needs no mutants of its own.
  branch.attention += std::exchange(branch.is_expected, false) ? 1 : is_probe ? 0.15 : 3;
  branch.least_seconds = std::min(branch.least_seconds, seconds);
  // The newest takes over, so that changes which keep the branch add up, unless it is slow. The
  // longer the quick ones have shown nothing, the slower it may be.
  const double slack = 2.5 + std::sqrt(static_cast<double>(branch.hits)) / 4;
  if (seconds <= slack * branch.least_seconds) branch.parent = parent;
}

ParentPtr Focus::choose() {
  // With a power above 1, one rare branch outweighs many common ones.
  const auto rarity = [&](const Branch& branch) {
    const double ratio = branch.worth / branch.attention;
    return 2 * branch.hits > inputs_ ? 0 : ratio * std::sqrt(ratio);
  };
  for (const Branch& branch : branches_) branch.parent->rarity = 0;
  for (const Branch& branch : branches_) branch.parent->rarity += rarity(branch);
  const auto best = std::ranges::max_element(branches_, {}, [&](const Branch& branch) {
    return std::pair(branch.parent->rarity / branch.parent->cost, rarity(branch));
  });
  if (best == branches_.end() || rarity(*best) == 0) return nullptr;
  chosen_ = best - branches_.begin();
  for (size_t index = 0; index < branches_.size(); ++index) {
    Branch& branch = branches_[index];
    if (branch.parent != best->parent || 8 * rarity(branch) < rarity(*best)) continue;
    branch.is_expected = true;
    expected_.push_back(index);
  }
  return best->parent;
}

}  // namespace sf::runner
