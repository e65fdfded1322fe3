#include "fuzz/engine/mutate.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/mutate_draws.h"

namespace sf::engine {
namespace {

/// The draws, without the elements of lists: those are their list's to change.
std::vector<Path> draws_of(const Node& tree) {
  return paths_where(
      tree, [](const Node& node) { return node.kind != Kind::group || !node.name.empty(); });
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
  switch (length == 0 ? 0 : random.between(0, 4)) {
    case 0:
      insert_element(tree, path, gap, Node{});
      break;
    case 1:
      insert_element(tree, path, gap, list.children[element]);
      break;
    case 4:
      // Longer by up to its own length, with copies or with new elements.
      for (int64_t more = random.between(1, std::min<int64_t>(length + 3, 64)),
                   copies = random.between(0, 1);
           more > 0; --more) {
        insert_element(tree, path, length, copies == 1 ? list.children[element] : Node{});
      }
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

/// Lines are equally likely, or a long list would take nearly every mutation.
std::vector<Path> draws_of_one_role(const Node& tree, Random& random) {
  std::map<uint64_t, std::vector<Path>> by_role = draws_by_role(tree);
  if (by_role.empty()) return {};
  return std::move(std::next(by_role.begin(), random.between(0, std::ssize(by_role) - 1))->second);
}

/// Fast paths ask that all elements agree, or that all are plain.
void mutate_all(Node& tree, const std::vector<Path>& draws, Random& random) {
  const Node model = *node_at(tree, random.one_of(draws));
  const int64_t way = random.between(0, 2);
  for (const Path& path : std::views::reverse(draws)) {
    if (way == 0) {
      forget(tree, path);
    } else if (way == 1) {
      reset(*node_at(tree, path));
    } else {
      *node_at(tree, path) = model;
    }
  }
}

/// A mutant keeps to a budget as a random case does, or a corpus would drift to slow inputs.
std::optional<Case> rebuild(const Generator& generator, const Node& draft, Chance& chance) {
  return build(generator,
               {.draft = &draft, .chance = &chance, .max_elements = chance.max_elements()});
}

}  // namespace

void forget(Node& tree, Path path) {
  const auto index = static_cast<ptrdiff_t>(path.back());
  path.pop_back();
  std::vector<Node>& siblings = node_at(tree, path)->children;
  siblings.erase(siblings.begin() + index);
}

std::map<uint64_t, std::vector<Path>> draws_by_role(const Node& tree) {
  std::map<uint64_t, std::vector<Path>> by_role;
  for (Path& path : draws_of(tree)) by_role[role_of(tree, path)].push_back(std::move(path));
  return by_role;
}

void mutate_one(Node& tree, const Path& path, Chance& chance) {
  Random& random = chance.random();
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

std::optional<Case> mutate(const Generator& generator, const Node& parent, uint64_t seed) {
  Chance chance(seed, mature_index);
  Node draft = parent;
  Random& random = chance.random();
  do {
    const std::vector<Path> draws = draws_of_one_role(draft, random);
    if (draws.empty()) break;
    if (random.percent(draws.size() > 1 ? 35 : 10)) {
      mutate_all(draft, draws, random);
    } else {
      mutate_one(draft, random.one_of(draws), chance);
    }
  } while (random.percent(70));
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
