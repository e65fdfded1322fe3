// What a shrink spends its calls on.
#include <gtest/gtest.h>

#include <set>
#include <tuple>

#include "tests/engine/signature_faults.h"

namespace sf::test {
namespace {

using Fails = bool (*)(const Given&);
/// All that a target sees of an array.
using Seen = std::tuple<Shape, Shape, int64_t, std::vector<double>>;

/// Shrinks a fault of a signature's first array, and keeps what each call was given.
class RecordedShrink final : public FaultOracle {
 public:
  RecordedShrink(const std::string& text, Fails fault, uint64_t seed, size_t most_calls = SIZE_MAX)
      : FaultOracle([this, fault, parsed = signature::parse(text)](Source& src) {
          const Given given{draw(parsed, src)};
          built_ = given.array(0);
          return fault(given);
        }),
        most_calls_(most_calls) {
    const engine::Case found = first_failure(seed).value();
    record();
    rebuild(engine::shrink(found, *this).tree, engine::max_case_elements);
  }

  bool fails(const engine::Case& candidate) override {
    record();
    return FaultOracle::fails(candidate);
  }
  bool should_stop() override { return seen_.size() > most_calls_; }

  /// The first is the failure that was found.
  const std::vector<Seen>& seen() const { return seen_; }
  const Shape& last_shape() const { return built_.shape(); }

 private:
  void record() {
    seen_.emplace_back(built_.shape(), built_.strides(), built_.offset(), built_.reals());
  }

  size_t most_calls_;
  Array built_;
  std::vector<Seen> seen_;
};

constexpr uint64_t seeds = 20;

TEST(ShrinkCalls, NoInputIsRunTwiceHoweverItIsSpelled) {
  const Fails fails = [](const Given& in) {
    return in["W"] > 1 && in.total(0) > 0.3 && in.total(0) < 0.4 && !in.array(0).is_contiguous();
  };
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const RecordedShrink shrink("x: f16[C,H,W] in 0..1", fails, seed);
    EXPECT_EQ(std::set(shrink.seen().begin(), shrink.seen().end()).size(), shrink.seen().size())
        << "seed " << seed;
  }
}

TEST(ShrinkCalls, AShrinkThatIsCutShortHasTheSmallShape) {
  const Fails fails = [](const Given& in) {
    return in["H"] > 1 && in["W"] > 2 && in.total(0) != 0;
  };
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const RecordedShrink shrink("x: f32[B,C,H,W] contiguous", fails, seed, /*most_calls=*/12);
    EXPECT_EQ(shrink.last_shape(), (Shape{1, 1, 2, 3})) << "seed " << seed;
  }
}

TEST(ShrinkCalls, SizesBelowAThresholdAreNotTriedOneByOne) {
  const Fails fails = [](const Given& in) { return in["L"] > 1000; };
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const RecordedShrink shrink("x: f32[L] contiguous", fails, seed);
    EXPECT_EQ(shrink.last_shape(), Shape{1001}) << "seed " << seed;
    EXPECT_LT(shrink.seen().size(), 100U) << "seed " << seed;
  }
}

TEST(ShrinkCalls, ACountThatOverflowsIsNotTriedElementByElement) {
  const Fails fails = [](const Given& in) { return in.total(0) > 255; };
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const RecordedShrink shrink("mask: bool[H,W] contiguous", fails, seed);
    EXPECT_EQ(shrink.last_shape(), (Shape{1, 256})) << "seed " << seed;
    EXPECT_LT(shrink.seen().size(), 700U) << "seed " << seed;
  }
}

TEST(ShrinkCalls, RoundingThatFewValuesShowReachesItsLeastSize) {
  const Fails fails = [](const Given& in) {
    const std::vector<double> values = in.values(0);
    const auto add = [](float sum, double value) { return sum + static_cast<float>(value); };
    return std::accumulate(values.begin(), values.end(), 0.0F, add) !=
           std::accumulate(values.rbegin(), values.rend(), 0.0F, add);
  };
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    EXPECT_EQ(RecordedShrink("x: f32[L]", fails, seed).last_shape(), Shape{3}) << "seed " << seed;
  }
}

uint64_t input_hash_of(const engine::Generator& generator, const char* tree) {
  return engine::repair(generator, runner::parse_tree(tree)).value().input_hash;
}

TEST(InputHash, GoesByElementsAndStrides) {
  const auto hash = [](const char* tree) {
    return input_hash_of(
        [](Source& src) { src.array("x", f32, {1, 2}, {}, src.layout("layout", 2)); }, tree);
  };
  EXPECT_EQ(hash(R"({"x": {"fill": "ones"}})"), hash(R"({"x": [[1, 1]]})"));
  EXPECT_EQ(hash(R"({"layout": {"gap": {"axis": 0}}})"), hash("{}"));
  EXPECT_NE(hash(R"({"x": [[0, 1]]})"), hash(R"({"x": [[1, 0]]})"));
  EXPECT_NE(hash(R"({"layout": {"gap": {"axis": 1}}})"), hash("{}"));
  EXPECT_NE(hash(R"({"layout": {"offset": 1}})"), hash("{}"));
}

TEST(InputHash, CountsALayoutThatNoArrayTook) {
  const auto generator = [](Source& src) {
    src.layout("layout", 2);
    src.array("x", f32, {1, 2});
  };
  EXPECT_NE(input_hash_of(generator, R"({"layout": {"gap": {"axis": 0}}})"),
            input_hash_of(generator, "{}"));
}

}  // namespace
}  // namespace sf::test
