#include <gmock/gmock.h>

#include "fuzz/engine/expression.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/explain/explain.h"
#include "fuzz/signature/draw.h"
#include "tests/support/shrinking.h"

namespace sf::explain {
namespace {

/// In this process, with a budget of calls in the place of time.
class LocalExecutor final : public Executor {
 public:
  explicit LocalExecutor(const test::Fault& fault)
      : generator_([this, fault](Source& source) { failed_ = fault(source); }) {}

  std::optional<engine::Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    return engine::repair(generator_, draft, max_elements);
  }
  std::optional<engine::Case> generate(uint64_t seed, int64_t index) override {
    return engine::generate(generator_, seed, index);
  }
  std::optional<engine::Case> mutate(const engine::Node& parent, uint64_t seed) override {
    return engine::mutate(generator_, parent, seed);
  }
  Outcome run(const engine::Case& item) override {
    ++calls_;
    engine::repair(generator_, item.tree);
    return failed_ ? Outcome::fails : Outcome::passes;
  }
  double time_spent() override { return static_cast<double>(calls_) / 20000; }

 private:
  engine::Generator generator_;
  bool failed_ = false;
  int64_t calls_ = 0;
};

Explanation explanation_of(const test::Fault& fault) {
  test::FaultOracle oracle(fault);
  LocalExecutor executor(fault);
  return explain(engine::shrink(oracle.first_failure(0).value(), oracle), executor);
}

Explanation explanation_of(const std::string& text,
                           const std::function<bool(const signature::Input&)>& fails) {
  const signature::Signature parsed = signature::parse(text);
  return explanation_of([&](Source& source) { return fails(draw(parsed, source)); });
}

struct Planted {
  const char* signature;
  const char* rule;

  friend std::ostream& operator<<(std::ostream& out, const Planted& planted) {
    return out << planted.rule;
  }
};

class Rules : public testing::TestWithParam<Planted> {};

TEST_P(Rules, AreFoundWordForWord) {
  const engine::Expression truth(GetParam().rule);
  const Explanation found = explanation_of(
      GetParam().signature, [&](const signature::Input& input) { return truth.holds(input.dims); });
  EXPECT_EQ(found.rule, GetParam().rule);
  EXPECT_EQ(found.fresh_cases, 500);
  EXPECT_FALSE(found.needs_values);
}

INSTANTIATE_TEST_SUITE_P(
    Planted, Rules,
    testing::Values(Planted{"x: f32[B,3]", "B == 3"},
                    Planted{"x: f32[B,L]", "L > 32 and L % 32 == 1"},
                    Planted{"x: f32[B,C,H,W]", "H == W and H > 1"},
                    Planted{"x: f32[B,C]", "B > 16 and B <= 48"},
                    Planted{"x: f32[H,W]", "H * W > 255"}, Planted{"x: f32[H,W]", "H * W > 9000"},
                    Planted{"x: f32[A,B]; G: int in 1..8", "(A + B) % G == 0"},
                    Planted{"x: f32[L]", "L > 64 and L % 8 == 0"},
                    Planted{"x: f32[B,C]; G: int in 1..8", "C % G != 0"},
                    Planted{"x: f32[B,L]; k: int in 1..64", "L < k"},
                    Planted{"x: f32[M,N]", "M == 1 or N == 1"},
                    Planted{"x: f32[M,N]", "M == 2 or (N > 64 and N % 8 != 0)"},
                    Planted{"x: f32[B,H,W]", "H == 2 * W and B > 2"},
                    Planted{"xs: list[f32[~L], N]", "min_L < max_L"},
                    Planted{"xs: list[f32[~L], N]; keep: bool", "not keep and N > 3"}));

TEST(Rule, NamesALayout) {
  const Explanation found = explanation_of("x: f32[H,W]", [](const signature::Input& input) {
    return !input.arguments[0].operands[0].array.is_contiguous();
  });
  EXPECT_EQ(found.rule, "not contiguous");
}

TEST(Rule, SeesPastValuesThatHideTheFault) {
  const Explanation found =
      explanation_of("y: u8[N] in 0..<C; C in 1..200", [](const signature::Input& input) {
        const int64_t classes = engine::find_dim(input.dims, "C").value_or(0);
        return std::ranges::any_of(input.arguments[0].operands[0].array.integers(),
                                   [&](int64_t label) { return label * classes + label > 255; });
      });
  EXPECT_EQ(found.rule, "C > 16");
  EXPECT_TRUE(found.needs_values);
  EXPECT_EQ(found.passes_with, "C=16");
}

TEST(Rule, IsNotGivenWhereDimsDoNotDecide) {
  const Explanation hidden = explanation_of([](Source& source) {
    const bool is_long = source.dim("L", 1, 4096) > 4;
    return source.choice("mode", {"plain", "fast"}) == 1 && is_long;
  });
  EXPECT_EQ(hidden.rule, "");
  EXPECT_EQ(hidden.passes_with, "L=4");
  const Explanation erratic =
      explanation_of([](Source& source) { return engine::mix(source.dim("L", 1, 4096)) % 3 == 0; });
  EXPECT_EQ(erratic.rule, "");
}

TEST(Rule, IsNotEverySizeWhereSizesPassOnlyTogether) {
  for (const auto& [side, rule] :
       {std::pair{32, "H < 32 or W < 32"}, {224, "H < 224 or W < 224"}}) {
    const Explanation found = explanation_of(
        "x: f32[B,3,H,W] contiguous",
        [&](const signature::Input& input) { return engine::Expression(rule).holds(input.dims); });
    EXPECT_FALSE(found.always_fails) << side;
    EXPECT_THAT(found.passes_with, testing::HasSubstr("H=")) << side;
    if (found.rule.empty()) continue;
    for (const int64_t height : {1, side - 1, side, 2 * side}) {
      for (const int64_t width : {1, side - 1, side, 2 * side}) {
        EXPECT_EQ(engine::Expression(found.rule).holds({{"B", 1}, {"H", height}, {"W", width}}),
                  height < side || width < side)
            << found.rule;
      }
    }
  }
}

TEST(Rule, SaysWhenOnlyValuesMatter) {
  const Explanation found = explanation_of("x: f32[B,C]", [](const signature::Input& input) {
    return input.arguments[0].operands[0].array.reals()[0] == 0;
  });
  EXPECT_TRUE(found.always_fails && found.needs_values);
  EXPECT_EQ(found.passes_with, "other values");
}

}  // namespace
}  // namespace sf::explain
