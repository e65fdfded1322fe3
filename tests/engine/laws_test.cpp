// RapidCheck tests the engine's laws, over every kind of draw and over a real domain's generator.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <set>

#include <shapefuzz/rapidcheck.h>

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/hash.h"
#include "fuzz/engine/mutate.h"
#include "properties/collate/contract.h"
#include "tests/support/shrinking.h"

namespace sf {
namespace {

using engine::Case;
using engine::Generator;

/// Returns a hash of all that it made, and asserts that each draw is within its bounds.
uint64_t draw_everything(Source& src) {
  uint64_t hash = 0;
  const auto within = [&](auto value, auto lo, auto hi) {
    RC_ASSERT(value >= lo && value <= hi);
    hash = engine::combine(hash, std::to_string(value));
    return value;
  };
  const int64_t classes = within(src.dim("C", 1, 300), 1, 300);
  within(src.integer("wide", INT64_MIN, INT64_MAX), INT64_MIN, INT64_MAX);
  within(src.real("rate", 1e-6, 0.3), 1e-6, 0.3);
  const auto nodes = src.list("nodes", 1, 20, [&](Source& node, int64_t position) {
    within(node.earlier("parent"), position > 0 ? 0 : -1, position - 1);
    const auto limit =
        node.option("limit", [&](Source& part) { return part.integer("", -classes, 5); });
    within(limit.value_or(0), -classes, 5);
    return node.option("inner", [](Source& part) { return part.flag(""); }).value_or(false);
  });
  within(src.index("chosen", "nodes", std::ssize(nodes)), 0, std::ssize(nodes) - 1);
  for (const int64_t entry : src.permutation("order", std::ssize(nodes)))
    within(entry, 0, std::ssize(nodes) - 1);
  const Shape shape = src.shape("shape", 0, 3, 0, 50);
  const Layout layout = src.layout("layout", std::ssize(shape), Overlap::yes);
  for (const int64_t label :
       src.array("labels", i64, shape, Values::between(0, classes - 1)).integers()) {
    within(label, 0, classes - 1);
  }
  const DType dtype = src.pick("dtype", std::vector{f32, f16, bf16, f64, i64, u8, boolean});
  const Array values = src.array("values", dtype, shape, Values::any(), layout).copy();
  return engine::combine(hash, std::string_view(reinterpret_cast<const char*>(values.data()),
                                                values.numel() * size_of(dtype)));
}

uint64_t draw_samples(Source& src) {
  const collation::Batch batch = collation::draw_batch(src, {.ragged = collation::Ragged::any_axis,
                                                             .fields = true,
                                                             .optional_fields = true,
                                                             .scalars = true});
  uint64_t hash = 0;
  for (const collation::Sample& sample : batch.samples) {
    for (const auto& [key, value] : sample)
      hash = engine::combine(hash, type_string(value) + values_string(value));
  }
  return hash;
}

/// One of the generators, and what it last made.
struct Subject {
  Subject() : draw(*rc::gen::arbitrary<bool>() ? draw_everything : draw_samples) {}

  Case any_case() const {
    const auto item =
        engine::generate(generator, *rc::gen::arbitrary<uint64_t>(), *rc::gen::inRange(0, 16));
    RC_PRE(item.has_value());
    return *item;
  }

  /// Strict replay accepts it, from its text, and makes the same input of it.
  void assert_valid(const Case& item) const {
    const uint64_t before = made;
    const auto again = engine::replay(generator, runner::parse_tree(test::text_of(item)));
    RC_ASSERT(again.has_value());
    RC_ASSERT(hash_of(again->tree) == hash_of(item.tree));
    RC_ASSERT(again->dims == item.dims);
    RC_ASSERT(made == before);
  }

  uint64_t (*draw)(Source&);
  mutable uint64_t made = 0;
  Generator generator = [this](Source& src) { made = draw(src); };
};

/// Fails `start` and an arbitrary half of the inputs, and checks every candidate that it is shown.
class ArbitraryOracle final : public engine::Oracle {
 public:
  ArbitraryOracle(const Subject& subject, const Case& start)
      : subject_(subject), start_(engine::repair(subject.generator, start.tree)->input_hash) {}

  Case shrink(const Case& failing) {
    inputs_.clear();
    on_smaller(failing);
    return engine::shrink(failing, *this);
  }

  std::optional<Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    return engine::repair(subject_.generator, draft, max_elements);
  }
  bool fails(const Case& candidate) override {
    RC_ASSERT(complexity(candidate.tree) < best_);
    return *fails_too(candidate);
  }
  std::optional<bool> fails_too(const Case& other) override {
    subject_.assert_valid(other);
    RC_ASSERT(inputs_.insert(other.input_hash).second);
    return other.input_hash == start_ || other.input_hash % 2 == 0;
  }
  void on_smaller(const Case& best) override { best_ = complexity(best.tree); }

 private:
  const Subject& subject_;
  uint64_t start_;
  engine::Complexity best_;
  std::set<uint64_t> inputs_;
};

TEST(Laws, ACaseSurvivesItsFile) {
  EXPECT_TRUE(rc::check([] {
    const Subject subject;
    subject.assert_valid(subject.any_case());
  }));
}

TEST(Laws, ACaseSurvivesAMessageAndAFuzzer) {
  EXPECT_TRUE(rc::check([] {
    const Subject subject;
    const Case item = subject.any_case();
    RC_ASSERT(complexity(engine::from_bytes<Case>(to_bytes(item)).tree) == complexity(item.tree));
    const auto stored = engine::from_fuzz_input(to_fuzz_input(item.tree));
    RC_ASSERT(hash_of(engine::replay(subject.generator, stored.value()).value().tree) ==
              hash_of(item.tree));
  }));
}

TEST(Laws, RecordingChangesNoDraw) {
  EXPECT_TRUE(rc::check([](uint64_t seed, uint8_t index) {
    const Subject subject;
    RC_PRE(engine::generate(subject.generator, seed, index, false).has_value());
    const uint64_t unrecorded = subject.made;
    engine::generate(subject.generator, seed, index, true);
    RC_ASSERT(subject.made == unrecorded);
  }));
}

TEST(Laws, EveryMutantIsValid) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const Subject subject;
    const Case donor = subject.any_case();
    Case item = subject.any_case();
    for (uint64_t step = 0; step < 10; ++step) {
      const auto next = step % 3 == 0
                            ? crossover(subject.generator, item.tree, donor.tree, seed + step)
                            : mutate(subject.generator, item.tree, seed + step);
      if (!next) continue;
      subject.assert_valid(*next);
      item = *next;
    }
  }));
}

TEST(Laws, DamagedFuzzerInputStillMakesAValidCase) {
  EXPECT_TRUE(rc::check([](uint16_t place, uint8_t byte) {
    const Subject subject;
    std::string input = to_fuzz_input(subject.any_case().tree);
    input[place % input.size()] = static_cast<char>(byte);
    const auto tree = engine::from_fuzz_input(input);
    const auto item = tree ? engine::repair(subject.generator, *tree, 1 << 16) : std::nullopt;
    if (item) subject.assert_valid(*item);
  }));
}

TEST(Laws, EveryCandidateIsValidAndSmallerSoShrinkingEndsAndIsIdempotent) {
  EXPECT_TRUE(rc::check([] {
    const Subject subject;
    const Case start = subject.any_case();
    ArbitraryOracle oracle(subject, start);
    const Case once = oracle.shrink(start);
    RC_ASSERT(hash_of(oracle.shrink(once).tree) == hash_of(once.tree));
  }));
}

TEST(AsGen, RapidCheckReachesOurMinimum) {
  const auto draw = [](Source& src) {
    const Shape shape = src.shape("shape", 1, 4, 1, 4096);
    return src.array("x", f32, shape);
  };
  const auto fails = [](const Array& x) {
    return x.size(-1) > 32 && x.size(-1) % 32 == 1 && x.reals().back() > 1;
  };
  for (uint64_t seed = 0; seed < 5; ++seed) {
    rc::detail::TestParams params;
    params.seed = seed;
    params.maxSuccess = 10000;
    rc::detail::TestListenerAdapter listener;
    Array last_failure;
    rc::detail::checkTestable(
        [&] {
          const Array x = *as_gen(draw);
          if (fails(x)) last_failure = x;
          RC_ASSERT(!fails(x));
        },
        rc::detail::TestMetadata{}, params, listener);
    ASSERT_EQ(type_string(last_failure), "f32[33]") << "seed " << seed;
    std::vector<double> minimum(33);
    minimum.back() = 2;
    EXPECT_EQ(last_failure.reals(), minimum);
  }
}

}  // namespace
}  // namespace sf
