#include "fuzz/search/solver.h"

#include <algorithm>
#include <cmath>

#include "fuzz/engine/mutate.h"

namespace sf::runner {
namespace {

const Comparison* comparison_at(const Parent& input, uint16_t site) {
  const auto found = std::ranges::find(input.comparisons, site, &Comparison::site);
  return found == input.comparisons.end() ? nullptr : &*found;
}

int64_t difference_for(Relation relation) { return relation - equal; }

/// The operands that have the least way to go to `relation`.
Operands nearest_to(const Comparison& comparison, Relation relation) {
  const auto way = [&](Relation from) {
    return comparison.has(from)
               ? std::abs(comparison.closest[from].difference() - difference_for(relation))
               : INT64_MAX;
  };
  return comparison.closest[std::ranges::min(all_relations, {}, way)];
}

/// Most comparisons that never come out equal are checks of an index, a count of references or a
/// null pointer, which no case can turn.
double doubt_about(const Comparison& comparison, Operands operands) {
  if (operands.distance() == 0) return 8;
  if (comparison.right_is_constant) return std::abs(operands.right) > 1 ? 1 : 4;
  return operands.distance() > 1 ? 2 : 8;
}

}  // namespace

void Solver::note(const Comparison& comparison, const ParentPtr& input) {
  Site& site = sites_[comparison.site];
  site.taken += input->seconds;
  for (const Relation relation : all_relations)
    site.hits[relation] += comparison.has(relation) ? 1 : 0;
  const Operands operands = nearest_to(comparison, equal);
  // As `n > 1` is, as long as every input that comes there has an `n` of 1.
  const bool is_stuck_on_constant = comparison.right_is_constant && operands.right > 0 &&
                                    site.hits[less] + site.hits[greater] == 0;
  if (site.hits[equal] > 0 && !is_stuck_on_constant) return site.closest.reset();
  if (site.closest) {
    site.has_moved = site.has_moved || operands != site.operands;
    const int64_t gain = site.operands.distance() - operands.distance();
    if (gain < 0 || (gain == 0 && input->seconds > 1.5 * site.closest->seconds)) return;
    if (gain > 0) site.tried /= 2;
  }
  site.closest = input;
  site.operands = operands;
  site.doubt = doubt_about(comparison, operands);
}

void Solver::charge(Site& site, double seconds) {
  site.tried += seconds;
  if (site.closest) tried_[site.operands] += seconds;
}

void Solver::add(const ParentPtr& input, bool is_own, engine::Random& random) {
  for (const Comparison& comparison : input->comparisons) note(comparison, input);
  seconds_ += input->seconds;
  if (!is_own) return;
  charge(sites_[attempt_.aim.site], std::max(input->seconds - attempt_.origin->seconds, 0.0));
  constexpr int most_steps = 6;
  has_step_ = plan_after(input, random) && attempt_.steps < most_steps;
}

std::optional<engine::Case> Solver::approach(engine::Random& random) {
  // The fewer inputs come to a site, the deeper it lies.
  const auto cost = [&](const auto& entry) {
    const Site& site = entry.second;
    if (!site.closest) return HUGE_VAL;
    const auto alike = tried_.find(site.operands);
    const double tried = site.tried + (alike == tried_.end() ? 0 : alike->second / 2);
    // Operands that many inputs have left the same hardly depend on a draw.
    const double doubt =
        site.doubt * (site.has_moved ? 1 : std::sqrt(static_cast<double>(site.all_hits())));
    return doubt * (tried + site.closest->seconds) * std::sqrt(site.taken);
  };
  const auto least = std::ranges::min_element(sites_, {}, cost);
  if (least == sites_.end() || !least->second.closest) return std::nullopt;
  Site& site = least->second;
  Aim aim{least->first};
  // Equality may be out of reach, as that of a square with most numbers is.
  if (random.percent(25) && site.hits[less] == 0) aim.relation = less;
  if ((random.percent(25) && site.hits[greater] == 0) || site.hits[equal] > 0)
    aim.relation = greater;
  const ParentPtr parent = site.closest;
  std::optional<engine::Case> item = start(parent, aim, random);
  if (!item) charge(site, parent->seconds);
  return item;
}

std::optional<engine::Case> Solver::combine(const ParentPtr& parent, engine::Random& random) {
  std::optional<Aim> chosen;
  double total = 0;
  for (const Comparison& comparison : parent->comparisons) {
    const Site& site = sites_[comparison.site];
    for (const Relation relation : all_relations) {
      const int64_t hits = site.hits[relation];
      if (comparison.has(relation) || hits == 0 || 4 * hits > site.all_hits()) continue;
      const double weight = 1 / static_cast<double>(hits + site.attempts[relation]);
      if (takes_over(weight, total, random)) chosen = {comparison.site, relation};
    }
  }
  return chosen ? start(parent, *chosen, random) : std::nullopt;
}

std::optional<engine::Case> Solver::start(const ParentPtr& parent, Aim aim,
                                          engine::Random& random) {
  ++sites_[aim.site].attempts[aim.relation];
  attempt_ = {.aim = aim, .origin = parent};
  has_step_ = parent->load_tree(generator_) && plan_guess(parent, aim, random);
  return next_step(random);
}

std::optional<engine::Case> Solver::next_step(engine::Random& random) {
  if (!std::exchange(has_step_, false)) return std::nullopt;
  ++attempt_.steps;
  charge(sites_[attempt_.aim.site], attempt_.origin->seconds);
  // One large case can cost as much as thousands of small ones, so those get their turn first.
  const auto max_elements = static_cast<int64_t>(std::min(0x1p14 + (0x1p17 * seconds_), 0x1p22));
  return engine::with_number_at(generator_, *attempt_.parent->tree, attempt_.change.path,
                                attempt_.change.value, max_elements, random.bits());
}

bool Solver::plan_guess(const ParentPtr& parent, Aim aim, engine::Random& random, uint64_t spent) {
  const Comparison& comparison = *comparison_at(*parent, aim.site);
  const Operands operands = nearest_to(comparison, aim.relation);
  int64_t difference = difference_for(aim.relation);
  if (random.percent(40)) difference *= random.between(1, (std::abs(operands.right) / 2) + 2);
  // An equation in two draws may have no solution beside the closest input.
  if (aim.relation == equal && attempt_.steps == 0 && random.percent(20))
    difference = random.between(-16, 16);
  std::vector<engine::Guess> guesses =
      guesses_for(*parent->tree, operands.left, operands.right + difference, random);
  if (!comparison.right_is_constant) {
    std::ranges::move(
        guesses_for(*parent->tree, operands.right, operands.left - difference, random),
        std::back_inserter(guesses));
  }
  std::erase_if(guesses, [&](const engine::Guess& guess) { return guess.role == spent; });
  const std::map<uint64_t, double>& credit = sites_[aim.site].credit;
  double total = 0;
  for (engine::Guess& guess : guesses) {
    const auto known = credit.find(guess.role);
    const double weight = guess.weight * (known == credit.end() ? 1 : known->second);
    if (takes_over(weight, total, random)) attempt_.change = std::move(guess);
  }
  attempt_.parent = parent;
  attempt_.step_aim = aim;
  return !guesses.empty();
}

bool Solver::plan_after(const ParentPtr& child, engine::Random& random) {
  const Aim aim = attempt_.aim;
  engine::Guess& change = attempt_.change;
  const Comparison* now = comparison_at(*child, aim.site);
  if (now == nullptr) return plan_repair(child, random);
  if (attempt_.step_aim.site != aim.site)
    return !now->has(aim.relation) && plan_guess(child, aim, random);

  const int64_t before =
      nearest_to(*comparison_at(*attempt_.parent, aim.site), aim.relation).difference();
  const int64_t after = nearest_to(*now, aim.relation).difference();
  const engine::Node* node = node_at(*child->tree, change.path);
  // A draw that its bound held back has not been tried.
  if (node == nullptr || (after == before && !node->range.holds(change.value))) return false;
  Site& site = sites_[aim.site];
  double& credit = site.credit.try_emplace(change.role, 1).first->second;
  credit = after == before ? std::max(credit / 6, 0.01) : std::clamp(3 * credit, 3.0, 30.0);
  if (after == before) return false;
  if (now->has(aim.relation)) {
    // The code may ask for more than equality: one further.
    const Relation beyond = before < 0 ? greater : less;
    if (aim.relation != equal || site.hits[beyond] > 0) return false;
    attempt_.aim.relation = beyond;
  }

  // Along the line through the two runs.
  const int64_t number = number_of(*node);
  const int64_t moved = number - number_of(*node_at(*attempt_.parent->tree, change.path));
  const double step = static_cast<double>(difference_for(attempt_.aim.relation) - after) *
                      static_cast<double>(moved) / static_cast<double>(after - before);
  const double whole = attempt_.aim.relation == equal
                           ? std::round(step)
                           : std::copysign(std::ceil(std::abs(step)), step);
  const bool is_exact = attempt_.aim.relation != equal || step == whole;
  if (whole == 0 || std::abs(whole) > 0x1p31 ||
      !node->range.holds(number + static_cast<int64_t>(whole)) || (!is_exact && random.percent(50)))
    return plan_guess(child, attempt_.aim, random, random.percent(75) ? change.role : 0);
  change.value = number + static_cast<int64_t>(whole);
  attempt_.parent = child;
  attempt_.step_aim = attempt_.aim;
  return true;
}

/// The child left the path before the aim's site. The last comparison that the two made differently
/// on the way there is the likely cause.
bool Solver::plan_repair(const ParentPtr& child, engine::Random& random) {
  std::optional<Aim> broken;
  for (const Comparison& earlier : attempt_.origin->comparisons) {
    if (earlier.site == attempt_.aim.site) break;
    const Comparison* now = comparison_at(*child, earlier.site);
    if (now == nullptr) continue;
    for (const Relation relation : all_relations) {
      if (earlier.relations == 1 << relation && !now->has(relation))
        broken = {earlier.site, relation};
    }
  }
  return broken && plan_guess(child, *broken, random);
}

}  // namespace sf::runner
