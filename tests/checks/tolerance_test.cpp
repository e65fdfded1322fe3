// The laws of the default tolerance, one case at a time, on seeded random functions and inputs.
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "fuzz/checks/comparison.h"
#include "fuzz/engine/random.h"

namespace sf::checks {
namespace {

using Formula = std::function<double(double)>;

/// A reference, and a function that errs by a random amount on either side of the allowance.
struct Pair {
  explicit Pair(uint64_t seed) {
    engine::Random random(seed);
    const std::array<Formula, 3> formulas = {[](double x) { return std::sin(x); },
                                             [](double x) { return (x * x) - x; },
                                             [](double x) { return 1 / (1 + std::exp(-x)); }};
    const std::array dtypes = {f32, bf16, f16};
    dtype = random.one_of(dtypes);
    want = random.one_of(formulas);
    error =
        std::ldexp(epsilon_of(dtype), static_cast<int>(random.between(-1, dtype == f32 ? 12 : 5)));
    x = ordinary({{.operands = {{Array(dtype, {random.between(8, 40)})}}}}, is_floating, seed);
  }

  Formula off() const {
    return [this](double value) { return want(value) * (1 + error); };
  }

  bool is_found(const Formula& got, const Arguments& arguments, int exponent = 0) const {
    const auto side = [&](const Formula& formula) -> Side {
      return [=](const Arguments& given) {
        const Array& array = given[0].operands[0].array;
        std::vector<double> values = array.reals();
        for (double& value : values) value = std::ldexp(formula(value), exponent);
        return Array::from_reals(array.dtype(), array.shape(), values);
      };
    };
    Evidence evidence;
    return difference({arguments,
                       side(got)(arguments),
                       side(want)(arguments),
                       side(got),
                       side(want),
                       {.has_reference = true}},
                      evidence)
        .has_value();
  }

  DType dtype;
  Formula want;
  double error;
  Arguments x;
};

constexpr uint64_t seeds = 400;

TEST(Tolerance, ScalingByAPowerOfTwoChangesNoVerdict) {
  uint64_t found = 0;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const Pair pair(seed);
    const int exponent =
        pair.dtype == f16 ? 1 + static_cast<int>(seed % 8) : static_cast<int>(seed % 161) - 80;
    const bool is_found = pair.is_found(pair.off(), pair.x);
    EXPECT_EQ(pair.is_found(pair.off(), pair.x, exponent), is_found) << seed;
    found += is_found ? 1 : 0;
  }
  EXPECT_GT(found, seeds / 4);
  EXPECT_LT(found, 3 * seeds / 4);
}

TEST(Tolerance, AnUnusedArgumentChangesNoVerdict) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const Pair pair(seed);
    Arguments more = pair.x;
    const std::array dtypes = {bf16, f16, f32, f64, u8};
    more.push_back({.operands = {{Array(dtypes.at(seed % 5), {seed % 4 == 0 ? 5000 : 1})}}});
    EXPECT_EQ(pair.is_found(pair.off(), more), pair.is_found(pair.off(), pair.x)) << seed;
  }
}

TEST(Tolerance, ALargerBatchChangesNoVerdict) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const Pair pair(seed);
    // Between these an error is about as large as the allowance, which is measured on a sample.
    const double epsilons = pair.error / epsilon_of(pair.dtype);
    if (pair.dtype == f32 ? epsilons > 16 && epsilons < 256 : epsilons > 2 && epsilons < 16)
      continue;
    const Array& row = pair.x[0].operands[0].array;
    const Arguments batch = {{.operands = {{row.unsqueeze(0).expand({200, row.numel()}).copy()}}}};
    EXPECT_EQ(pair.is_found(pair.off(), batch), pair.is_found(pair.off(), pair.x)) << seed;
  }
}

TEST(Tolerance, ZerosAndTheNegatedResultNeverPass) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const Pair pair(seed);
    const int exponent = -static_cast<int>(seed % (pair.dtype == f16 ? 8 : 100));
    EXPECT_TRUE(pair.is_found([](double) { return 0; }, pair.x, exponent)) << seed;
    EXPECT_TRUE(pair.is_found([&](double x) { return -pair.want(x); }, pair.x, exponent)) << seed;
  }
}

}  // namespace
}  // namespace sf::checks
