// Mutants with an aim, and the log of comparisons that gives them one.
#include <gtest/gtest.h>

#include <memory>

#include "fuzz/engine/mutate.h"
#include "fuzz/engine/operands.h"
#include "fuzz/property/comparisons.h"

namespace sf::engine {
namespace {

Case aimed_parent(const Generator& generator, const std::function<bool(const Node&)>& is_wanted) {
  for (uint64_t seed = 0;; ++seed) {
    std::optional<Case> item = generate(generator, seed, 100);
    if (item && is_wanted(item->tree)) return std::move(*item);
  }
}

TEST(Aimed, ANumberPassesABoundThatAnEarlierChoiceSets) {
  const Generator generator = [](Source& src) { src.dim("steps", 1, src.flag("long") ? 999 : 4); };
  const Case parent = aimed_parent(generator, [](const Node& tree) {
    return tree.child("long")->value == 0 && tree.child("steps")->value == 4;
  });
  Random random(0);
  int reached = 0;
  for (int attempt = 0; attempt < 50; ++attempt) {
    for (const Guess& guess : guesses_for(parent.tree, 4, 777, random)) {
      const std::optional<Case> item =
          with_number_at(generator, parent.tree, guess.path, guess.value, 1000, random.bits());
      reached += item && item->tree.child("steps")->value == 777 ? 1 : 0;
    }
  }
  EXPECT_GE(reached, 10);
}

TEST(Aimed, AMutantMayExchangeTwoSizesOfAShape) {
  Shape shape;
  const Generator generator = [&](Source& src) {
    shape = src.axes("shape", 2, 2, [](Source& axis) { return axis.dim("", 1, 999); });
  };
  const Case parent =
      aimed_parent(generator, [&](const Node&) { return shape[1] > 8 && shape[0] > 3 * shape[1]; });
  const Shape exchanged = {shape[1], shape[0]};
  Risks risks;
  int found = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    mutate_within(generator, parent.tree, risks, seed);
    found += shape == exchanged ? 1 : 0;
  }
  EXPECT_GE(found, 8);
}

TEST(Aimed, AComparisonIsAnotherSiteForEachOutcomeOfItsNeighbour) {
  const auto log = std::make_unique<runner::ComparisonLog>();
  const auto site_after = [&](int64_t first_operand, uint64_t distance) {
    log->clear();
    log->add(5000, first_operand, 7, true);
    log->add(5000 + distance, 1, 2, true);
    return log->all().back().site;
  };
  EXPECT_NE(site_after(7, 20), site_after(6, 20));
  EXPECT_EQ(site_after(5, 20), site_after(6, 20));
  EXPECT_EQ(site_after(7, 2000), site_after(6, 2000));
}

}  // namespace
}  // namespace sf::engine
