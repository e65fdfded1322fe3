#include <gmock/gmock.h>

#include <cmath>

#include <shapefuzz/expect.h>

#include "fuzz/tensor/storage.h"

namespace sf {
namespace {

using testing::ElementsAre;

Array reals(const Shape& shape, const std::vector<double>& values, DType dtype = f32) {
  return Array::from_reals(dtype, shape, values);
}

std::string mismatch_of(const std::function<void()>& check) {
  try {
    check();
  } catch (const Mismatch& mismatch) {
    return mismatch.label + ": " + mismatch.message;
  }
  return "passes";
}

TEST(Array, LayoutsMoveTheMemoryAndKeepTheValues) {
  const Array plain = reals({2, 3}, {1, 2, 3, 4, 5, 6});
  const Array transposed = plain.copy({.order = {1, 0}});
  EXPECT_THAT(transposed.strides(), ElementsAre(1, 2));
  EXPECT_THAT(transposed.storage().reals(), ElementsAre(1, 4, 2, 5, 3, 6));

  const Array strided =
      plain.copy({.step = {{.axis = 1, .by = 2}}, .gap = {{.axis = 1, .by = 1}}, .offset = 1});
  EXPECT_THAT(strided.strides(), ElementsAre(7, 2));
  EXPECT_THAT(strided.storage().reals(), ElementsAre(7, 1, 7, 2, 7, 3, 7, 7, 4, 7, 5, 7, 6, 7, 7));
  EXPECT_EQ(strided.reals(), plain.reals());
  EXPECT_FALSE(strided.is_contiguous());

  EXPECT_THAT(plain.copy({.expand = 0}).reals(), ElementsAre(1, 2, 3, 1, 2, 3));
}

TEST(Array, ViewsShareMemoryAndCopiesDoNot) {
  const Array array = reals({2, 3}, {1, 2, 3, 4, 5, 6});
  const Array clone = array.clone();
  array.select(-1, 1).assign(std::vector<double>{20, 50});
  EXPECT_EQ(values_string(array), "[[1, 20, 3], [4, 50, 6]]");
  EXPECT_EQ(values_string(clone.move_axis(0, 1).narrow(0, 1, 2)), "[[2, 5], [3, 6]]");
  EXPECT_EQ(values_string(clone[0].unsqueeze(-1).expand({3, 2})), "[[1, 1], [2, 2], [3, 3]]");
  EXPECT_THROW(array[2], std::out_of_range);
  EXPECT_THROW(array.reshape({4}), std::out_of_range);
}

TEST(Array, HalfPrecisionRoundsOnceAndTiesToEven) {
  EXPECT_EQ(round_to(f16, 2049), 2048);
  EXPECT_EQ(round_to(f16, 2051), 2052);
  EXPECT_EQ(round_to(f16, 2049 + 1e-9), 2050);
  EXPECT_EQ(round_to(f16, 65519), 65504);
  EXPECT_EQ(round_to(f16, 65520), HUGE_VAL);
  EXPECT_EQ(round_to(f16, 0x1.8p-24), 0x1p-23);
  EXPECT_EQ(round_to(bf16, 257), 256);
  EXPECT_TRUE(std::signbit(round_to(bf16, -0.0)));
}

TEST(Array, GuardBytesNoticeAWriteOnEitherSide) {
  for (const int64_t byte : {-1, 0, 11, 12}) {
    Array(f32, {3}).data()[byte] = std::byte{1};
    EXPECT_EQ(Storage::take_guard_hit(), byte < 0 || byte > 11) << byte;
  }
}

TEST(Expect, SaysWhereValuesDiffer) {
  const Array want = reals({2, 2}, {1, 2, 3, NAN});
  EXPECT_EQ(mismatch_of([&] { expect_equal("x", want.to(f16), want); }), "passes");
  EXPECT_EQ(mismatch_of([&] {
              expect_close("x", reals({2, 2}, {1.05, 2, 4, 0}), want, {.absolute = 0.1});
            }),
            "x: got 4, want 3 at [1,0]; 2 of 4 differ");
  EXPECT_EQ(mismatch_of([&] { expect_equal("x", want.reshape({4}), want); }),
            "x: got shape [4], want [2,2]");
  EXPECT_EQ(mismatch_of([&] { expect_equal("x", {}, want); }), "x: got an undefined tensor");
  EXPECT_EQ(mismatch_of([&] { expect_finite("x", want); }),
            "x: got nan at [1,1], want a finite value");
  EXPECT_EQ(mismatch_of(
                [&] { expect_close("x", reals({}, {1}), reals({}, {HUGE_VAL}), {.relative = 1}); }),
            "x: got 1, want inf");
}

TEST(Expect, ComparesLargeIntegersExactly) {
  const auto scalar = [](int64_t value) {
    return Array::from_integers(i64, {}, std::vector{value});
  };
  EXPECT_EQ(mismatch_of([&] { expect_equal("x", scalar(1LL << 53), scalar((1LL << 53) + 1)); }),
            "x: got 9007199254740992, want 9007199254740993");
}

TEST(Expect, TellsAWriteInsideAViewFromOneOutside) {
  const Array view(f32, {2}, {.step = {{.axis = 0, .by = 2}}});
  const Array before = view.clone();
  view.assign(std::vector<double>{0, 1});
  EXPECT_EQ(mismatch_of([&] { expect_unchanged_outside("x", view, before); }), "passes");
  EXPECT_EQ(mismatch_of([&] { expect_unchanged("x", view, before); }),
            "x: element 2 of the storage, inside the view, changed from 0 to 1");
  view.storage()[1].assign(std::vector<double>{6});
  EXPECT_EQ(mismatch_of([&] { expect_unchanged_outside("x", view, before); }),
            "x: element 1 of the storage, outside the view, changed from 7 to 6");
}

TEST(Array, AsStridedViewsTheSameStorageAndNoMore) {
  const Array row = Array::from_integers(i32, {6}, std::vector<int64_t>{0, 1, 2, 3, 4, 5});
  EXPECT_EQ(values_string(row.as_strided({2, 2}, {1, 3}, 1)), "[[1, 4], [2, 5]]");
  EXPECT_THROW(row.as_strided({2, 2}, {1, 3}, 2), std::out_of_range);
  EXPECT_THROW(row.as_strided({2}, {-1}, 0), std::out_of_range);
}

}  // namespace
}  // namespace sf
