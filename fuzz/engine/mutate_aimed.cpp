// Mutants with an aim: to keep a branch, or to give a number a certain value.
#include <algorithm>
#include <array>
#include <span>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/engine/mutate_draws.h"

namespace sf::engine {
namespace {

constexpr int64_t longest_list = 512;

/// How often to change a draw that does no harm. Code takes its special paths for plain inputs, so
/// features go off sooner than on.
double appeal_of(const Node& node) {
  if (node.kind == Kind::group) return is_simplest(node) ? 0 : 0.15;
  if (node.kind == Kind::flag || node.kind == Kind::option) return node.value != 0 ? 0.4 : 0.25;
  if (node.kind == Kind::array || node.kind == Kind::real) return 0.2;
  if (node.kind == Kind::permutation) return node.length() < 2 ? 0 : is_simplest(node) ? 0.2 : 0.4;
  return node.range.lo < node.range.hi ? 0.5 : 0;
}

bool is_choice(const Node& node) {
  return node.kind == Kind::flag || node.kind == Kind::option || node.kind == Kind::choice;
}

/// Above 1 for a choice that most parents have had. One that is hard to come by without losing the
/// branch, and easy to give up, would else be gone before it met the others.
double staleness_of(const Node& node, uint64_t role, Risks& risks) {
  if (!is_choice(node)) return 1;
  const int64_t values = node.kind == Kind::choice ? node.range.hi - node.range.lo + 1 : 2;
  return std::clamp(risks.count_use(role, node.value) * static_cast<double>(values), 0.1, 2.0);
}

/// The chance of a change to each role: its appeal, or less if it is risky.
std::vector<double> chances_for(std::span<const double> appeals, std::span<const double> risks,
                                double total_risk) {
  std::vector<double> chances(appeals.size());
  double safe = 1;
  for (int round = 0; round < 20; ++round, safe *= 0.7) {
    double total = 0;
    for (size_t role = 0; role < chances.size(); ++role) {
      chances[role] = appeals[role] * std::min(1.0, safe / risks[role]);
      total += chances[role] * risks[role];
    }
    if (total <= total_risk) break;
  }
  return chances;
}

struct Change {
  Path path;
  enum class Way : uint8_t { mutate, forget, reset, copy } way = Way::mutate;
  const Node* model = nullptr;
};

void plan_changes(const Node& tree, const std::vector<Path>& draws, Random& random,
                  std::vector<Change>& changes) {
  using enum Change::Way;
  const Path& one = random.one_of(draws);
  const Node* model = node_at(tree, one);
  const bool is_group = model->kind == Kind::group;
  if (draws.size() == 1 || random.percent(55))
    return changes.push_back({one, !is_group ? mutate : random.percent(50) ? reset : forget});
  constexpr std::array ways = {mutate, forget, reset, copy};
  const Change::Way way = random.one_of(ways);
  for (const Path& path : draws) changes.push_back({path, way, model});
}

/// `reset` would empty a group, whose draws would then be made anew by chance.
void reset_draws(Node& node) {
  if (node.kind != Kind::group) return reset(node);
  for (Node& child : node.children) reset_draws(child);
}

/// Exchanges an axis's size with another of its shape. Code that trusts the number of elements
/// misses that, and other changes seldom keep it. False if there is no other.
bool transpose(Node& tree, const Path& path, Random& random) {
  Node& size = *node_at(tree, path);
  if (size.kind != Kind::size || path.size() < 2) return false;
  Node& axes = *node_at(tree, Path(path.begin(), path.end() - 2));
  if (axes.kind != Kind::axes) return false;
  std::vector<Node>& draws = random.one_of(axes.children).children;
  const auto other = std::ranges::find(draws, Kind::size, &Node::kind);
  if (other == draws.end() || other->value == size.value) return false;
  std::swap(other->value, size.value);
  return true;
}

void make_change(Node& tree, const Change& change, Chance& chance) {
  switch (change.way) {
    case Change::Way::mutate:
      if (chance.random().percent(25) && transpose(tree, change.path, chance.random())) return;
      return mutate_one(tree, change.path, chance);
    case Change::Way::forget:
      return forget(tree, change.path);
    case Change::Way::reset:
      return reset_draws(*node_at(tree, change.path));
    case Change::Way::copy:
      *node_at(tree, change.path) = *change.model;
  }
}

int64_t elements_in(const Node& tree) {
  int64_t elements = 0;
  visit(tree,
        [&](const Node& node) { elements += node.fill ? element_count(node.fill->shape) : 0; });
  return elements;
}

/// Copies keep what holds of all the elements, and new ones bring what the list lacks.
void resize_list(Node& tree, const Path& path, int64_t length, Random& random) {
  const Node& list = *node_at(tree, path);
  const int64_t last_place = std::min(list.length(), length);
  const int64_t place = random.percent(50) ? last_place : random.between(0, last_place);
  if (length < list.length()) return erase_elements(tree, path, place, list.length() - length);
  const bool copies = list.length() > 0 && random.percent(65);
  const bool continues = copies && place > 0 && random.percent(40);
  for (int64_t next = place; list.length() < length; ++next) {
    Node element = continues ? list.children[next - 1]
                   : copies  ? random.one_of(list.children)
                             : Node{};
    // Its references reach as far back as its neighbour's, so that a chain grows longer.
    visit(element, [&](Node& node) {
      if (continues && node.kind == Kind::reference && node.text == list.name) ++node.value;
    });
    insert_element(tree, path, next, std::move(element));
  }
}

/// A bound can only depend on a draw that came before.
void change_a_choice_before(Node& tree, const Path& path, Chance& chance) {
  std::vector<Path> choices = paths_where(tree, is_choice);
  // Those inside other lists are many, and seldom set a bound outside their own element.
  std::erase_if(choices, [&](const Path& choice) {
    const auto fork = std::ranges::mismatch(choice, path).in1;
    return choice >= path || fork == choice.end() || choice.end() - fork > 2;
  });
  if (!choices.empty()) mutate_one(tree, chance.random().one_of(choices), chance);
}

}  // namespace

Mutant mutate_within(const Generator& generator, const Node& parent, Risks& risks, uint64_t seed) {
  Chance chance(seed, mature_index);
  Random& random = chance.random();
  const std::map<uint64_t, std::vector<Path>> by_role = draws_by_role(parent);
  std::vector<double> appeals;
  std::vector<double> risks_by_role;
  for (const auto& [role, draws] : by_role) {
    const Node& node = *node_at(parent, random.one_of(draws));
    appeals.push_back(appeal_of(node) * staleness_of(node, role, risks));
    risks_by_role.push_back(risks.of(role));
  }
  const std::vector<double> chances = chances_for(appeals, risks_by_role, 0.7);
  Mutant mutant;
  std::vector<Change> changes;
  constexpr int most_rounds = 8;
  for (int round = 0; changes.empty() && round < most_rounds; ++round) {
    for (size_t index = 0; const auto& [role, draws] : by_role) {
      if (random.between(0, 999) >= static_cast<int64_t>(1000 * chances[index++])) continue;
      plan_changes(parent, draws, random, changes);
      mutant.roles.push_back(role);
    }
  }
  // From the end, so that no change moves a draw that is still to be changed.
  std::ranges::sort(changes, std::greater(), &Change::path);
  Node draft = parent;
  for (const Change& change : changes) make_change(draft, change, chance);
  const int64_t most = std::max(chance.max_elements(), 3 * elements_in(parent) / 2);
  mutant.item = build(generator, {.draft = &draft, .chance = &chance, .max_elements = most});
  return mutant;
}

std::optional<Case> with_number(const Generator& generator, const Node& parent, int64_t value,
                                uint64_t seed) {
  const std::vector<Path> places = paths_where(parent, [&](const Node& node) {
    return (node.is_count() || (node.is_list() && value <= longest_list)) &&
           node.range.holds(value);
  });
  if (places.empty()) return std::nullopt;
  Random random(seed);
  const Path& path = random.one_of(places);
  return with_number_at(generator, parent, path, value, int64_t{1} << 20, random.bits());
}

std::optional<Case> with_number_at(const Generator& generator, const Node& parent, const Path& path,
                                   int64_t value, int64_t max_elements, uint64_t seed) {
  Chance chance(seed, mature_index);
  Node draft = parent;
  const bool is_in_bounds = node_at(draft, path)->range.holds(value);
  if (Node& node = *node_at(draft, path); node.is_list()) {
    if (value < 0 || value > longest_list) return std::nullopt;
    resize_list(draft, path, value, chance.random());
  } else if (node.is_count() && chance.random().percent(25)) {
    const uint64_t role = role_of(draft, path);
    for (const Path& other : paths_where(draft, of_kind(node.kind))) {
      if (role_of(draft, other) == role) node_at(draft, other)->value = value;
    }
  } else {
    node.value = value;
  }
  if (!is_in_bounds) change_a_choice_before(draft, path, chance);
  return build(generator, {.draft = &draft, .chance = &chance, .max_elements = max_elements});
}

}  // namespace sf::engine
