#include "fuzz/signature/draw.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/shrinking.h"

namespace sf::signature {
namespace {

std::vector<Input> inputs_of(const std::string& text, int64_t count = 500) {
  const Signature signature = parse(text);
  std::vector<Input> inputs;
  for (int64_t index = 0; index < count; ++index) {
    engine::generate([&](Source& source) { inputs.push_back(draw(signature, source)); }, 0, index);
  }
  EXPECT_GT(std::ssize(inputs), count * 9 / 10) << "too many were discarded";
  return inputs;
}

const Array& array_of(const Input& input, size_t argument) {
  return input.arguments[argument].operands[0].array;
}

int64_t dim(const Input& input, std::string_view name) {
  return engine::find_dim(input.dims, name).value_or(-1);
}

TEST(Draw, ANameIsOneSizeAndBoundsValues) {
  std::set<DType> dtypes;
  for (const Input& input :
       inputs_of("p: f32[B,C,H] in 0..1; t: i64|u8[B,H] in 0..<C; C in 1..300")) {
    const int64_t classes = dim(input, "C");
    ASSERT_EQ(array_of(input, 0).shape(), (Shape{dim(input, "B"), classes, dim(input, "H")}));
    ASSERT_EQ(array_of(input, 1).shape(), (Shape{dim(input, "B"), dim(input, "H")}));
    ASSERT_LE(classes, 300);
    for (const double value : array_of(input, 0).reals()) ASSERT_TRUE(value >= 0 && value <= 1);
    for (const int64_t label : array_of(input, 1).integers())
      ASSERT_TRUE(label >= 0 && label < classes);
    dtypes.insert(array_of(input, 1).dtype());
  }
  EXPECT_THAT(dtypes, testing::UnorderedElementsAre(i64, u8));
}

TEST(Draw, NoneSomeOrAllOfTheLabelsAreIgnored) {
  std::set<int64_t> counts;
  for (const Input& input : inputs_of("y: i64[4] in 0..<C or -100; x: f32[C]")) {
    const std::vector<int64_t> labels = array_of(input, 0).integers();
    for (const int64_t label : labels)
      ASSERT_TRUE(label == -100 || (label >= 0 && label < dim(input, "C"))) << label;
    counts.insert(std::ranges::count(labels, -100));
  }
  EXPECT_THAT(counts, testing::ElementsAre(0, 1, 2, 3, 4));
}

TEST(Draw, ListsAreRaggedAndMeetTheirConstraint) {
  int ragged = 0;
  for (const Input& input :
       inputs_of("samples: list[f32[3,~L], N]; k: int in 1..8; where k <= N")) {
    ASSERT_EQ(std::ssize(input.arguments[0].operands), dim(input, "N"));
    ASSERT_LE(input.arguments[1].integer, dim(input, "N"));
    ragged += dim(input, "min_L") < dim(input, "max_L") ? 1 : 0;
  }
  EXPECT_GT(ragged, 100);
}

TEST(Draw, LeadingAxesAndDtypesAreShared) {
  std::set<int64_t> ranks;
  int strided = 0;
  int not_a_number = 0;
  for (const Input& input :
       inputs_of("x: T[...,D] grad; w: T[...,2*D] contiguous; T in f32|f16; z: f32[D] in any")) {
    Shape doubled = array_of(input, 0).shape();
    doubled.back() *= 2;
    ASSERT_EQ(array_of(input, 1).shape(), doubled);
    ASSERT_EQ(array_of(input, 1).dtype(), array_of(input, 0).dtype());
    ASSERT_TRUE(array_of(input, 1).is_contiguous());
    ASSERT_TRUE(input.arguments[0].requires_grad);
    ranks.insert(array_of(input, 0).rank());
    strided += array_of(input, 0).is_contiguous() ? 0 : 1;
    for (const double value : array_of(input, 2).reals()) not_a_number += std::isnan(value) ? 1 : 0;
  }
  EXPECT_THAT(ranks, testing::ElementsAre(1, 2, 3, 4));
  EXPECT_GT(strided, 50);
  EXPECT_GT(not_a_number, 0);
}

TEST(Draw, RareConstraintsAreMetWithoutDiscarding) {
  for (const Input& input :
       inputs_of("x: f32[L,E]; heads: int in 1..16; where E % heads == 0 and L % 64 == 0")) {
    ASSERT_EQ(dim(input, "E") % dim(input, "heads"), 0);
    ASSERT_EQ(dim(input, "L") % 64, 0);
  }
}

TEST(Draw, ShrinksWithinItsConstraints) {
  const Signature signature = parse("x: f32[B,L] contiguous; where L % 8 == 0");
  const test::Fault fault = [&](Source& source) { return dim(draw(signature, source), "L") > 20; };
  for (uint64_t seed = 0; seed < 5; ++seed)
    EXPECT_EQ(test::minimum_of(fault, seed), R"({"L": 24})");
}

}  // namespace
}  // namespace sf::signature
