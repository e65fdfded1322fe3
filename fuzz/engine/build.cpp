#include "fuzz/engine/build.h"

namespace sf::engine {
namespace {

/// Lets Oversized through.
std::optional<Case> run_generator(const Generator& generator, const DrawPlan& plan) {
  Drawer drawer(plan);
  Source source(drawer);
  try {
    generator(source);
  } catch (const Discard&) {
    return std::nullopt;
  }
  return drawer.finish();
}

}  // namespace

std::optional<Case> build(const Generator& generator, const DrawPlan& plan) {
  try {
    return run_generator(generator, plan);
  } catch (const Oversized&) {
    return std::nullopt;
  }
}

std::optional<Case> generate(const Generator& generator, uint64_t seed, int64_t index,
                             bool record) {
  // A size cannot leave room for factors that come after it, so a case may overshoot its budget by
  // far. It is then drawn again; the last time without a limit, for inputs that are large by
  // nature.
  constexpr int most_redraws = 5;
  for (int redraws = 0; redraws < most_redraws; ++redraws, seed = mix(seed + 1)) {
    Chance chance(seed, index);

    try {
      return run_generator(
          generator, {.chance = &chance, .record = record, .max_elements = chance.max_elements()});
    } catch (const Oversized&) {
    }
  }
  Chance chance(seed, index);
  return build(generator, {.chance = &chance, .record = record});
}

std::optional<Case> replay(const Generator& generator, const Node& stored) {
  return build(generator, {.draft = &stored, .strict = true});
}

std::optional<Case> repair(const Generator& generator, const Node& draft, int64_t max_elements) {
  return build(generator, {.draft = &draft, .hashes_input = true, .max_elements = max_elements});
}

}  // namespace sf::engine
