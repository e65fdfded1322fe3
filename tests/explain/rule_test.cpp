#include <gmock/gmock.h>

#include "fuzz/engine/expression.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/explain/explain.h"
#include "fuzz/signature/draw.h"
#include "tests/support/shrinking.h"

namespace sf::explain {
namespace {

constexpr int64_t usual_calls = 2000;

/// In this process.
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
    ++calls;
    if (fails_otherwise_when && fails_otherwise_when->holds(item.dims)) return Outcome::other;
    if (hangs_when && hangs_when->holds(item.dims)) {
      ++hangs;
      return Outcome::hangs;
    }
    engine::repair(generator_, item.tree);
    return failed_ ? Outcome::fails : Outcome::passes;
  }
  std::vector<std::string> conditions(const engine::Case& /*item*/) override { return guards; }
  bool is_out_of_time() override { return calls >= calls_in_time; }

  Explanation explain_from(const engine::Case& minimum, int64_t budget = usual_calls) {
    return explain(minimum, *this, {.calls = budget});
  }

  std::vector<std::string> guards;
  std::optional<engine::Expression> fails_otherwise_when;
  std::optional<engine::Expression> hangs_when;
  int64_t calls_in_time = INT64_MAX;
  int64_t calls = 0;
  int64_t hangs = 0;

 private:
  engine::Generator generator_;
  bool failed_ = false;
};

using Test = std::function<bool(const signature::Input&)>;

test::Fault fault_of(const std::string& text, const Test& fails) {
  return [parsed = signature::parse(text), fails](Source& source) {
    return fails(draw(parsed, source));
  };
}

test::Fault fault_of(const std::string& text, const std::string& rule) {
  return fault_of(text, [truth = engine::Expression(rule)](const signature::Input& input) {
    return truth.holds(input.dims);
  });
}

engine::Case minimum_of(const test::Fault& fault) {
  test::FaultOracle oracle(fault);
  return engine::shrink(oracle.first_failure(0).value(), oracle);
}

Explanation explanation_of(const test::Fault& fault, int64_t budget = usual_calls) {
  return LocalExecutor(fault).explain_from(minimum_of(fault), budget);
}

Explanation explanation_of(const std::string& text, const Test& fails) {
  return explanation_of(fault_of(text, fails));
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
  const Explanation found = explanation_of(fault_of(GetParam().signature, GetParam().rule));
  EXPECT_EQ(found.rule, GetParam().rule);
  EXPECT_GT(found.fresh_cases, 0);
  EXPECT_FALSE(found.needs_values);
}

INSTANTIATE_TEST_SUITE_P(
    Planted, Rules,
    testing::Values(
        Planted{"x: f32[B,3]", "B == 3"}, Planted{"x: f32[B,L]", "L > 32 and L % 32 == 1"},
        Planted{"x: f32[B,C,H,W]", "H == W and H > 1"},
        Planted{"x: f32[B,C]", "B > 16 and B <= 48"}, Planted{"x: f32[H,W]", "H * W > 255"},
        Planted{"x: f32[H,W]", "H * W > 9000"},
        Planted{"x: f32[A,B]; G: int in 1..8", "(A + B) % G == 0"},
        Planted{"x: f32[L]", "L > 64 and L % 8 == 0"},
        Planted{"x: f32[B,C]; G: int in 1..8", "C % G != 0"},
        Planted{"x: f32[B,L]; k: int in 1..64", "L < k"},
        Planted{"x: f32[M,N]", "M == 1 or N == 1"},
        Planted{"x: f32[M,N]", "M == 2 or (N > 64 and N % 8 != 0)"},
        Planted{"x: f32[B,H,W]", "H == 2 * W and B > 2"},
        Planted{"xs: list[f32[~L], N]", "min_L < max_L"},
        Planted{"xs: list[f32[~L], N]; keep: bool", "not keep and N > 3"},
        Planted{"x: f32[L]", "L % 48 == 37"}, Planted{"x: f32[L]; keep: int in 0..64", "keep == 0"},
        Planted{"x: f32[B,D]", "256 % D != 0"}, Planted{"x: f32[B,L]", "B == 1 or L > 1024"},
        Planted{"x: f32[B,L]", "B == 2 or (B > 4 and L % 32 == 17)"},
        Planted{"x: f32[B,L]; at: int in 0..300; M: int in 1..300", "M < L + at"},
        Planted{"x: f32[B,H,D]; G: int in 1..8", "(D // G) % 2 != 0"},
        Planted{"n: lengths[B] in 1..L; m: mask(n, L)", "L > max_n and max_n > 16"}));

class OneCondition : public testing::TestWithParam<Planted> {};

TEST_P(OneCondition, TakesFewCalls) {
  const test::Fault fault = fault_of(GetParam().signature, GetParam().rule);
  const Explanation usual = explanation_of(fault);
  EXPECT_EQ(usual.rule, GetParam().rule);
  EXPECT_LT(usual.calls, 400);
  const Explanation frugal = explanation_of(fault, 48);
  EXPECT_EQ(frugal.rule, GetParam().rule);
  EXPECT_LE(frugal.calls, 48);
}

INSTANTIATE_TEST_SUITE_P(Planted, OneCondition,
                         testing::Values(Planted{"x: f32[B,L]", "B > 1"},
                                         Planted{"x: f32[B,L]", "B == 1"},
                                         Planted{"x: f32[B,C,L]", "L > 64"},
                                         Planted{"x: f32[B,L]", "L % 8 != 0"},
                                         Planted{"x: f32[B,H,W]", "H != W"},
                                         Planted{"x: f32[B,L]; k: int in 1..64", "L < k"}));

TEST(Budget, IsKeptWhereNoRuleIsFound) {
  const test::Fault erratic = [](Source& source) {
    return engine::mix(source.dim("L", 1, 4096)) % 3 == 0;
  };
  for (const int64_t budget : {1, 10, 48, 100, 300}) {
    LocalExecutor executor(erratic);
    const Explanation found = executor.explain_from(minimum_of(erratic), budget);
    EXPECT_EQ(found.rule, "") << budget;
    EXPECT_EQ(found.calls, executor.calls);
    EXPECT_LE(found.calls, budget);
  }
}

TEST(Budget, PaysForFewHangs) {
  const test::Fault fault = fault_of("x: f32[B,L]", "B > 1");
  for (const char* hangs : {"B * L > 1000", "L % 2 == 0"}) {
    LocalExecutor executor(fault);
    executor.hangs_when.emplace(hangs);
    EXPECT_THAT(executor.explain_from(minimum_of(fault)).rule, testing::AnyOf("B > 1", ""));
    EXPECT_LE(executor.hangs, 6);
  }
}

TEST(TimeLimit, GivesTheSameRuleOrNone) {
  const test::Fault fault = fault_of("x: f32[B,L]", "L > 32 and L % 32 == 1");
  const engine::Case minimum = minimum_of(fault);
  for (const int64_t calls : {0, 5, 20, 50, 100, 200, 300, 1000}) {
    LocalExecutor executor(fault);
    executor.calls_in_time = calls;
    const Explanation found = executor.explain_from(minimum);
    EXPECT_EQ(found.rule, found.ran_out_of_time ? "" : "L > 32 and L % 32 == 1") << calls;
    EXPECT_LE(found.calls, calls);
  }
}

TEST(Conditions, OfTheCodeBecomeTermsOfTheRule) {
  const std::string rule = "(L + 31) // 32 * 5 % 7 != 3 and B > 2";
  const test::Fault fault = fault_of("x: f32[B,L]", rule);
  LocalExecutor executor(fault);
  executor.guards = {"B != 1", "(((L + 31) // 32 * 5 % 7) == 3)", "s0 > 4", "L & 3", ""};
  EXPECT_EQ(executor.explain_from(minimum_of(fault)).rule, rule);
}

TEST(Conditions, ShowAnAlternativeThatChanceWouldMiss) {
  const test::Fault fault = fault_of("x: f32[B,L]", "B == 2 or L == 777");
  LocalExecutor executor(fault);
  executor.guards = {"L != 777"};
  EXPECT_EQ(executor.explain_from(minimum_of(fault)).rule, "B == 2 or L == 777");
}

TEST(NearestPass, HasTheLeastSumOfDifferences) {
  for (const char* rule : {"H + W < 9 or H < 3 or W < 4", "H < 100", "H < 40 and (W < 3 or H < 2)",
                           "(H * H + 3 * W * W * W) % 23 != 1"}) {
    const Explanation found = explanation_of(fault_of("x: f32[B,H,W]", rule));
    const engine::Expression truth(rule);
    int64_t least = INT64_MAX;
    for (int64_t height = 1; height <= 100; ++height) {
      for (int64_t width = 1; width <= 100; ++width) {
        if (!truth.holds({{"H", height}, {"W", width}})) least = std::min(least, height + width);
      }
    }
    engine::Dims named = {{"H", 1}, {"W", 1}};
    for (auto& [name, value] : named) {
      const size_t place = found.passes_with.find(name + "=");
      if (place != std::string::npos) value = std::stoll(found.passes_with.substr(place + 2));
    }
    EXPECT_FALSE(truth.holds(named)) << rule << ": " << found.passes_with;
    EXPECT_EQ(named[0].second + named[1].second, least) << rule << ": " << found.passes_with;
    EXPECT_THAT(found.passes_with, testing::Not(testing::HasSubstr("B=")));
  }
}

TEST(Rule, EndsWhereAnotherFailureBegins) {
  const test::Fault fault = fault_of("x: f32[B,L]", "L < 12");
  LocalExecutor executor(fault);
  executor.fails_otherwise_when.emplace("L >= 12 and L < 40");
  const Explanation found = executor.explain_from(minimum_of(fault));
  EXPECT_EQ(found.rule, "L < 12");
  EXPECT_TRUE(found.has_other_failures);
  EXPECT_EQ(found.passes_with, "L=40");
}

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

TEST(Rule, SeesAFaultThatOnlyTheLastElementShows) {
  const Explanation found = explanation_of("x: f32[N]", [](const signature::Input& input) {
    const std::vector<double> values = input.arguments[0].operands[0].array.reals();
    return values.size() % 4 == 3 && std::ranges::max_element(values) == std::prev(values.end());
  });
  EXPECT_EQ(found.rule, "N % 4 == 3");
  EXPECT_TRUE(found.needs_values);
}

TEST(Rule, VariesTheValuesBesideLengths) {
  // As a mean over the padding too is wrong only where a short row is not all zeros.
  const auto fails = [](const signature::Input& input) {
    const std::vector<double> values = input.arguments[0].operands[0].array.reals();
    return engine::Expression("min_n < L").holds(input.dims) && values.back() != 0;
  };
  const Explanation found = explanation_of(fault_of("x: f32[B,L]; n: lengths[B] in 1..L", fails));
  EXPECT_THAT(found.rule, testing::AnyOf("min_n < L", "L > min_n"));
}

TEST(Rule, TriesAListInRisingOrder) {
  const auto fails = [](const signature::Input& input) {
    return input.arguments[0].operands[0].array.numel() < engine::find_dim(input.dims, "max_L");
  };
  EXPECT_EQ(explanation_of(fault_of("xs: list[f32[~L], N]", fails)).rule, "min_L < max_L");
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
