#include "fuzz/engine/mutate.h"

#include <algorithm>
#include <array>

#include "fuzz/engine/edit.h"

namespace sf::engine {
namespace {

/// Far enough into a run that the size budget has stopped growing.
constexpr int64_t mature_index = 1000;

/// The draws, without the elements of lists: those are their list's to change.
std::vector<Path> draws_of(const Node& tree) {
  return paths_where(
      tree, [](const Node& node) { return node.kind != Kind::group || !node.name.empty(); });
}

/// A draw that the draft lacks is made anew by chance.
void forget(Node& tree, Path path) {
  const auto index = static_cast<ptrdiff_t>(path.back());
  path.pop_back();
  std::vector<Node>& siblings = node_at(tree, path)->children;
  siblings.erase(siblings.begin() + index);
}

void mutate_count(const Node& tree, Node& node, Random& random) {
  const std::vector<Path> counts =
      paths_where(tree, [](const Node& other) { return other.is_count(); });
  const int64_t other = node_at(tree, random.one_of(counts))->value;
  const std::array<int64_t, 7> values = {
      saturating_add(node.value, 1),
      saturating_add(node.value, -1),
      saturating_add(node.value, random.between(-8, 8)),
      saturating_multiply(node.value, 2),
      node.value / 2,
      other,
      (int64_t{1} << random.between(1, 10)) + random.between(-1, 1)};
  node.value = random.one_of(values);
}

void mutate_list(Node& tree, const Path& path, Random& random) {
  const Node& list = *node_at(tree, path);
  const int64_t length = list.length();
  const int64_t gap = random.between(0, length);
  const int64_t element = random.between(0, std::max<int64_t>(length - 1, 0));
  switch (length == 0 ? 0 : random.between(0, 3)) {
    case 0:
      insert_element(tree, path, gap, Node{});
      break;
    case 1:
      insert_element(tree, path, gap, list.children[element]);
      break;
    case 2:
      erase_elements(tree, path, element, 1);
      break;
    default:
      swap_elements(tree, path, element, random.between(0, length - 1));
  }
}

void mutate_fill(Fill& fill, Chance& chance) {
  Random& random = chance.random();
  const int64_t count = element_count(fill.shape);
  if (count > 0 && random.percent(70)) {
    fill.set.push_back({random.between(0, count - 1), chance.element(fill.range)});
  } else {
    fill.seed = random.between(0, max_fill_seed);
  }
}

void mutate_once(Node& tree, Chance& chance) {
  Random& random = chance.random();
  const std::vector<Path> draws = draws_of(tree);
  if (draws.empty()) return;
  const Path& path = random.one_of(draws);
  Node& node = *node_at(tree, path);
  if (random.percent(25)) {
    forget(tree, path);
  } else if (node.is_count()) {
    mutate_count(tree, node, random);
  } else if (node.is_list()) {
    mutate_list(tree, path, random);
  } else if (node.kind == Kind::array) {
    edit_fill(node, [&](Fill& fill) { mutate_fill(fill, chance); });
  } else if (node.kind == Kind::flag || node.kind == Kind::option) {
    node.value = 1 - node.value;
  } else if (node.kind == Kind::choice || node.kind == Kind::reference) {
    set_value(node, random.between(node.range.lo, node.range.hi));
  } else if (node.kind == Kind::permutation && node.length() > 1) {
    Node& entry = random.one_of(node.children);
    std::swap(entry, random.one_of(node.children));
  } else if (node.kind == Kind::real) {
    node.real = chance.real(node.range);
  }
}

/// A mutant keeps to a budget as a random case does, or a corpus would drift to slow inputs.
std::optional<Case> rebuild(const Generator& generator, const Node& draft, Chance& chance) {
  return build(generator,
               {.draft = &draft, .chance = &chance, .max_elements = chance.max_elements()});
}

}  // namespace

std::optional<Case> mutate(const Generator& generator, const Node& parent, uint64_t seed) {
  Chance chance(seed, mature_index);
  Node draft = parent;
  do {
    mutate_once(draft, chance);
  } while (chance.random().percent(35));
  return rebuild(generator, draft, chance);
}

std::optional<Case> crossover(const Generator& generator, const Node& parent, const Node& donor,
                              uint64_t seed) {
  Chance chance(seed, mature_index);
  Random& random = chance.random();
  Node draft = parent;
  const std::vector<Path> draws = draws_of(draft);
  if (draws.empty()) return rebuild(generator, draft, chance);
  const Path& path = random.one_of(draws);
  const uint64_t role = role_of(draft, path);
  std::vector<Path> offers = draws_of(donor);
  std::erase_if(offers, [&](const Path& offer) { return role_of(donor, offer) != role; });
  if (offers.empty()) return rebuild(generator, draft, chance);

  Node& node = *node_at(draft, path);
  const Node& offer = *node_at(donor, random.one_of(offers));
  if (node.is_list() && random.percent(50)) {
    node.children.resize(static_cast<size_t>(random.between(0, node.length())));
    node.children.insert(node.children.end(),
                         offer.children.begin() + random.between(0, offer.length()),
                         offer.children.end());
  } else {
    node = offer;
  }
  return rebuild(generator, draft, chance);
}

}  // namespace sf::engine
