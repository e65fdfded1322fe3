#include "fuzz/engine/build.h"

namespace sf::engine {

std::optional<Case> build(const Generator& generator, const DrawPlan& plan) {
  Drawer drawer(plan);
  Source source(drawer);
  try {
    generator(source);
  } catch (const Discard&) {
    return std::nullopt;
  }
  return drawer.finish();
}

std::optional<Case> generate(const Generator& generator, uint64_t seed, int64_t index,
                             bool record) {
  Chance chance(seed, index);
  return build(generator, {.chance = &chance, .record = record});
}

std::optional<Case> replay(const Generator& generator, const Node& stored) {
  return build(generator, {.draft = &stored, .strict = true});
}

std::optional<Case> repair(const Generator& generator, const Node& draft, int64_t max_elements) {
  return build(generator, {.draft = &draft, .max_elements = max_elements});
}

}  // namespace sf::engine
