// Shrink quality on signatures: values that depend on each other, and on sizes.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "tests/engine/signature_faults.h"

namespace sf::test {
namespace {

TEST(ShrinkValues, NegativeDot) {
  const auto fails = [](const Given& in) {
    const auto a = in.values(0);
    return std::inner_product(a.begin(), a.end(), in.values(1).begin(), 0.0) < -20;
  };
  expect_minimum("a: f32[N]; b: f32[N]", fails, "{a:[3.0],b:[-7.0]}");
}

TEST(ShrinkValues, ByteSum) {
  const auto fails = [](const Given& in) {
    const auto a = in.values(0);
    const auto b = in.values(1);
    for (size_t i = 0; i < a.size(); ++i)
      if (a[i] + b[i] > 300) return true;
    return false;
  };
  expect_minimum("a: u8[N] in any; b: u8[N] in any", fails, "{a:[46],b:[255]}");
}

TEST(ShrinkValues, SumThatCancels) {
  const auto fails = [](const Given& in) {
    return in.total(0) == 0 && std::ranges::max(in.values(0)) > 1;
  };
  expect_minimum("x: i32[N]", fails, "{N:2,x:[2,-2]}");
}

TEST(ShrinkValues, Threshold) {
  const auto fails = [](const Given& in) {
    return in.real(1) > 0 && in.real(1) < 1 && std::ranges::count(in.values(0), in.real(1)) > 0;
  };
  expect_minimum("x: f32[N] in 0..1; t: float in 0..1", fails, "{x:[0.5],t:0.5}");
}

TEST(ShrinkValues, TinyDenominator) {
  const auto fails = [](const Given& in) {
    const double sum = in.total(0) + in.real(1);
    return sum > 0 && sum < 0.01;
  };
  expect_minimum("x: f32[N] in 0..1; eps: float in 0..1", fails, "{eps:0.0078125}");
}

TEST(ShrinkValues, ValueEqualsPadding) {
  const auto fails = [](const Given& in) {
    for (int64_t i = 0; i < in["N"]; ++i) {
      if (in["pad"] != 0 && in.array(0, i).size(0) < in["max_L"] &&
          in.values(0, i).back() == static_cast<double>(in["pad"]))
        return true;
    }
    return false;
  };
  expect_minimum("xs: list[i64[~L], N]; pad: int", fails, "{xs:[{xs:[1]},{L:2}],pad:1}");
}

TEST(ShrinkValues, BoxesThatOverlap) {
  const auto fails = [](const Given& in) {
    const auto a = in.values(0);
    const auto b = in.values(1);
    return a[0] < b[0] && b[0] < a[1] && a[1] < b[1];
  };
  expect_minimum("a: f32[2] in 0..8; b: f32[2] in 0..8", fails, "{a:[0.0,1.0],b:[0.5,2.0]}");
}

TEST(ShrinkValues, InfinityTimesZero) {
  const auto fails = [](const Given& in) {
    const auto x = in.values(0);
    const auto m = in.values(1);
    for (size_t i = 0; i < x.size(); ++i)
      if (std::isinf(x[i]) && m[i] == 0 && in.total(1) > 0) return true;
    return false;
  };
  expect_minimum("x: f32[N] in any; mask: bool[N]", fails, "{N:2,x:[0.0,inf],mask:[1,0]}");
}

TEST(ShrinkValues, EmptyRow) {
  const auto fails = [](const Given& in) {
    bool empty = false;
    for (int64_t b = 0; b < in["B"]; ++b) empty |= std::ranges::max(in.array(0)[b].reals()) == 0;
    return empty && in.total(0) > 2;
  };
  expect_minimum("mask: bool[B,L]", fails, "{B:4,mask:[[0],[1],[1],[1]]}");
}

TEST(ShrinkValues, AbsentClass) {
  const auto fails = [](const Given& in) {
    const auto p = in.values(0);
    const auto y = in.values(1);
    return std::set(y.begin(), y.end()).size() > 1 &&
           std::ranges::any_of(p, [&](double one) { return std::ranges::count(y, one) == 0; });
  };
  expect_minimum("pred: i64[N] in 0..<C; y: i64[N] in 0..<C; C in 1..50", fails,
                 "{N:2,C:3,y:[1,2]}");
}

TEST(ShrinkValues, HalfPrecisionSum) {
  const auto fails = [](const Given& in) {
    return size_of(in.array(0).dtype()) == 2 && in.total(0) > 100;
  };
  expect_minimum("x: T[N] in 0..8; T in f32|f64|f16|bf16", fails,
                 "{T:f16,N:13,x:[5.0,8.0,8.0,8.0,8.0,8.0,8.0,8.0,8.0,8.0,8.0,8.0,8.0]}");
}

TEST(ShrinkValues, NarrowIndexType) {
  const auto fails = [](const Given& in) {
    return size_of(in.array(1).dtype()) < 4 && std::ranges::max(in.values(1)) > 127;
  };
  expect_minimum("table: f32[V,D]; ids: i64|i32|i16|u8[N] in 0..<V; V in 1..1000", fails,
                 "{ids.dtype:i16,V:129,ids:[128]}");
}

TEST(ShrinkValues, Asymmetric) {
  const auto fails = [](const Given& in) {
    return in["N"] > 2 && in.values(0) != in.array(0).permute({1, 0}).reals();
  };
  expect_minimum("x: f32[N,N]", fails, "{N:3,x:[[0.0,0.0,0.0],[0.0,0.0,0.0],[0.0,1.0,0.0]]}");
}

TEST(ShrinkValues, MiddleElement) {
  const auto fails = [](const Given& in) { return in["L"] > 40 && in.values(0)[in["L"] / 2] > 2; };
  expect_minimum("x: f32[L]", fails, "{L:41,x:{fill:zeros,set:[{at:[20],value:3.0}]}}");
}

}  // namespace
}  // namespace sf::test
