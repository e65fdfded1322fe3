// Shrink quality on signatures: sizes, settings, layouts and lists.
#include <gtest/gtest.h>

#include "tests/engine/signature_faults.h"

namespace sf::test {
namespace {

TEST(ShrinkShapes, StrideThatLeavesARemainder) {
  const auto fails = [](const Given& in) {
    return in["k"] > 1 && in["s"] > in["k"] && (in["L"] - in["k"]) % in["s"] == 2;
  };
  expect_minimum("x: f32[C,L]; k: int in 1..9; s: int in 1..4; where k <= L", fails,
                 "{L:4,k:2,s:3}");
}

TEST(ShrinkShapes, ThreeEqualDims) {
  const auto fails = [](const Given& in) {
    return in["M"] == in["K"] && in["K"] == in["N"] && in["M"] > 3;
  };
  expect_minimum("a: f32[M,K]; b: f32[K,N]", fails, "{M:4,K:4,N:4}");
}

TEST(ShrinkShapes, SumOfDims) {
  const auto fails = [](const Given& in) { return in["A"] + in["B"] == in["C"] && in["A"] > 1; };
  expect_minimum("a: f32[A]; b: f32[B]; c: f32[C]", fails, "{A:2,C:3}");
}

TEST(ShrinkShapes, AreaAndOdd) {
  const auto fails = [](const Given& in) {
    return in["H"] * in["W"] > 60 && in["H"] > 2 && in["W"] % 2 == 1 && in["W"] > 1;
  };
  expect_minimum("x: u8[C,H,W]", fails, "{H:3,W:21}");
}

TEST(ShrinkShapes, PrimeSize) {
  const auto fails = [](const Given& in) {
    for (int64_t d = 2; d < in["L"]; ++d) {
      if (in["L"] % d == 0) return false;
    }
    return in["L"] > 90;
  };
  expect_minimum("x: f32[L]", fails, "{L:97}");
}

TEST(ShrinkShapes, TileCorner) {
  const auto fails = [](const Given& in) {
    return in["H"] > 8 && in["W"] > 8 && in["H"] % 8 != 0 && in["W"] % 4 == 2;
  };
  expect_minimum("x: f32[H,W]", fails, "{H:9,W:10}");
}

TEST(ShrinkShapes, Groups) {
  const auto fails = [](const Given& in) { return in["groups"] > 2 && in["O"] != in["I"]; };
  expect_minimum("w: f32[O,I]; groups: int in 1..32; where O % groups == 0 and I % groups == 0",
                 fails, "{O:3,I:6,groups:3}");
}

TEST(ShrinkShapes, PeriodicOffset) {
  const auto fails = [](const Given& in) {
    return in["shift"] > 20 && in["shift"] % 7 == 3 && in["N"] > 1;
  };
  expect_minimum("x: f32[N]; shift: int in 0..4096", fails, "{N:2,shift:24}");
}

TEST(ShrinkShapes, SliceBounds) {
  const auto fails = [](const Given& in) {
    return in["start"] < -in["L"] && in["stop"] > 0 && in["stop"] < in["L"];
  };
  expect_minimum("x: f32[L]; start: int; stop: int", fails, "{L:2,start:-3,stop:1}");
}

TEST(ShrinkShapes, RankAndAxis) {
  const auto fails = [](const Given& in) {
    const Array& x = in.array(0);
    return in["axis"] > 0 && in["axis"] < x.rank() - 1 && x.size(in["axis"]) > x.size(0) &&
           in["D"] > 1;
  };
  expect_minimum("x: f32[...,D]; axis: int in 0..3", fails, "{...:[1,2],D:2,axis:1}");
}

TEST(ShrinkShapes, EmptyBatch) {
  const auto fails = [](const Given& in) { return in["B"] == 0 && in["C"] > 4; };
  expect_minimum("x: f32[B,C]; B in 0..64", fails, "{B:0,C:5}");
}

TEST(ShrinkShapes, DtypesThatDiffer) {
  const auto fails = [](const Given& in) {
    return size_of(in.array(0).dtype()) > size_of(in.array(1).dtype()) && in["N"] > 1;
  };
  expect_minimum("a: f32|f16|f64[N]; b: f32|f16|f64[N]", fails, "{b.dtype:f16,N:2}");
}

TEST(ShrinkShapes, LastStride) {
  const auto fails = [](const Given& in) {
    return in["L"] > 1 && in.array(0).strides().back() != 1;
  };
  expect_minimum("x: f32[B,C,L]", fails, "{L:2,x.layout:{step:{axis:2}}}");
}

TEST(ShrinkShapes, StridesThatDiffer) {
  const auto fails = [](const Given& in) {
    return in.array(0).is_contiguous() != in.array(1).is_contiguous();
  };
  expect_minimum("a: f32[H,W]; b: f32[H,W]", fails, "{W:2,b.layout:{step:{axis:1}}}");
}

TEST(ShrinkShapes, LongAndStrided) {
  const auto fails = [](const Given& in) { return in["L"] > 16 && !in.array(0).is_contiguous(); };
  expect_minimum("x: f32[B,L]", fails, "{L:17,x.layout:{step:{axis:1}}}");
}

TEST(ShrinkShapes, PermutedAndOffset) {
  const auto fails = [](const Given& in) {
    const Array& x = in.array(0);
    return x.offset() > 0 && in["H"] > 1 && in["W"] > 1 && x.strides()[0] < x.strides()[1];
  };
  expect_minimum("x: f32[H,W]", fails, "{H:2,W:2,x.layout:{order:[1,0],offset:1}}");
}

TEST(ShrinkShapes, StridedSecondOfThree) {
  const auto fails = [](const Given& in) {
    return in.array(0).dtype() != f32 && in["D"] % 8 == 0 && in.array(1).strides()[0] != in["D"] &&
           in["B"] > 1;
  };
  expect_minimum("q: T[B,D]; k: T[B,D]; T in f32|f16|bf16", fails,
                 "{T:f16,B:2,D:8,k.layout:{gap:{axis:1}}}");
}

TEST(ShrinkShapes, StridedSample) {
  const auto fails = [](const Given& in) {
    return in["N"] > 1 && !in.array(0, in["N"] - 1).is_contiguous();
  };
  expect_minimum("xs: list[f32[C,~L], N]", fails, "{xs:[{},{L:2,xs.layout:{step:{axis:1}}}]}");
}

/// As `view(-1)` asks.
bool has_one_stride(const Array& array) {
  std::optional<int64_t> next;
  for (int64_t axis = array.rank(); axis-- > 0;) {
    if (array.size(axis) == 1) continue;
    if (next && array.strides()[axis] != next) return false;
    next = array.strides()[axis] * array.size(axis);
  }
  return true;
}

TEST(ShrinkShapes, ViewAsOneAxis) {
  const auto fails = [](const Given& in) { return !has_one_stride(in.array(0)); };
  expect_minimum("x: f32[B,C]", fails, "{B:2,C:2,x.layout:{gap:{axis:1}}}");
  expect_minimum("x: f32[B,C,L]", fails, "{C:2,L:2,x.layout:{gap:{axis:2}}}");
  expect_minimum("x: f32[B,C,D,H,W]", fails, "{H:2,W:2,x.layout:{gap:{axis:4}}}");
}

TEST(ShrinkShapes, TwoLayoutsThatMoveTogether) {
  const auto fails = [](const Given& in) {
    return !has_one_stride(in.array(0)) && !has_one_stride(in.array(1));
  };
  expect_minimum("x: f32[B,C,L]; y: f32[B,C,L]", fails,
                 "{C:2,L:2,x.layout:{gap:{axis:2}},y.layout:{gap:{axis:2}}}");
}

bool reciprocal_rounds(int64_t size) {
  return 1 / static_cast<double>(size) * static_cast<double>(size) != 1;
}

TEST(ShrinkShapes, SizeThatFailsNowAndThen) {
  expect_minimum("x: f32[L]", [](const Given& in) { return reciprocal_rounds(in["L"]); }, "{L:49}");
  const auto fails_late = [](const Given& in) {
    return in["L"] > 200 && reciprocal_rounds(in["L"]);
  };
  expect_minimum("x: f32[L]", fails_late, "{L:206}");
}

TEST(ShrinkShapes, ProductOfBoundedSizes) {
  const auto fails = [](const Given& in) { return in["B"] * in["H"] * in["W"] > 512; };
  expect_minimum("x: u8[B,H,W]; B in 1..8; H in 1..16; W in 1..16", fails, "{B:4,H:10,W:13}");
}

TEST(ShrinkShapes, EitherOfTwoAxes) {
  const auto fails = [](const Given& in) {
    return (in["H"] > 16 && in["H"] % 4 == 2) || in["W"] > 32;
  };
  expect_minimum("x: f32[H,W]", fails, "{H:18}");
}

TEST(ShrinkShapes, SizeThatFollowsAnInteger) {
  const auto fails = [](const Given& in) {
    return in["L"] > in["block"] && in["L"] % in["block"] == 3;
  };
  expect_minimum("x: f32[B,L]; block: int in 2..64", fails, "{L:7,block:4}");
}

TEST(ShrinkShapes, LongestNotFirst) {
  const auto fails = [](const Given& in) {
    return in["N"] > 2 && in.array(0).size(0) < in["max_L"] - 1;
  };
  expect_minimum("xs: list[f32[~L,D], N]", fails, "{xs:[{},{},{L:3}]}");
}

TEST(ShrinkShapes, TwoListsThatDisagree) {
  const auto fails = [](const Given& in) {
    for (int64_t i = 1; i < in["N"]; ++i) {
      if (in.array(0, i).size(0) > in.array(1, i).size(0) + 2) return true;
    }
    return false;
  };
  expect_minimum("a: list[f32[~L], N]; b: list[f32[~M], N]", fails, "{a:[{},{L:4}]}");
}

}  // namespace
}  // namespace sf::test
