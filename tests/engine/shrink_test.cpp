// Shrink quality: each fault has one minimum, whatever the seed.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "tests/support/shrinking.h"

namespace sf {
namespace {

using Integers = std::vector<int64_t>;

void expect_minimum(const std::string& minimum, const test::Fault& fault) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    ASSERT_EQ(test::minimum_of(fault, seed), minimum) << "seed " << seed;
  }
}

Integers integers(Source& src, std::string_view name, int64_t lo = -1000000, int64_t hi = 1000000) {
  return src.list(name, 0, 100, [=](Source& item) { return item.integer("", lo, hi); });
}

TEST(Shrink, SizeThatFailsPeriodically) {
  expect_minimum(R"({"L": 33})", [](Source& src) {
    const int64_t rows = src.dim("B", 1, 4096);
    const int64_t length = src.dim("L", 1, 4096);
    src.array("x", f32, {rows, length});
    return length > 32 && length % 32 == 1;
  });
}

TEST(Shrink, SizeThatNeedsAnOddDivisor) {
  expect_minimum(R"({"L": 22})", [](Source& src) {
    const int64_t length = src.dim("L", 1, 4096);
    return length > 11 && length % 11 == 0;
  });
}

TEST(Shrink, SizesThatMustStayRelated) {
  const auto related = [](bool (*relation)(int64_t, int64_t)) {
    return [=](Source& src) {
      const int64_t height = src.dim("H", 1, 4096);
      return relation(height, src.dim("W", 1, 4096));
    };
  };
  expect_minimum(R"({"H": 6, "W": 6})", related([](auto h, auto w) { return h == w && h > 5; }));
  expect_minimum(R"({"H": 4, "W": 5})",
                 related([](auto h, auto w) { return h + 1 == w && h > 3; }));
  expect_minimum(R"({"H": 3, "W": 6})",
                 related([](auto h, auto w) { return 2 * h == w && h > 2; }));
  expect_minimum(R"({"W": 101})", related([](auto h, auto w) { return h * w > 100; }));
}

TEST(Shrink, LabelThatOverflowsAByte) {
  expect_minimum(R"({"C": 17, "labels": [16]})", [](Source& src) {
    const int64_t classes = src.dim("C", 1, 200);
    const Array labels =
        src.array("labels", u8, {src.dim("N", 1, 4096)}, Values::between(0, classes - 1));
    return std::ranges::any_of(labels.integers(),
                               [&](int64_t label) { return label * classes > 255; });
  });
}

TEST(Shrink, OneElementOfALargeArray) {
  expect_minimum(R"({"x": [[["nan"]]]})", [](Source& src) {
    const Shape shape = {src.dim("B", 1, 64), src.dim("H", 1, 4096), src.dim("W", 1, 4096)};
    return std::ranges::any_of(src.array("x", f32, shape, Values::any()).reals(),
                               [](double value) { return std::isnan(value); });
  });
}

TEST(Shrink, ValuesAtBothEndsOfAnAxis) {
  expect_minimum(R"({"L": 2, "x": [0, -1]})", [](Source& src) {
    const Integers values = src.array("x", i32, {src.dim("L", 1, 4096)}).integers();
    return values.front() > values.back();
  });
}

TEST(Shrink, CountThatNeedsALargeArray) {
  expect_minimum(R"({"L": 2049, "x": {"fill": "ones"}})", [](Source& src) {
    const Array mask = src.array("x", boolean, {src.dim("L", 1, 100000)});
    return std::ranges::count(mask.integers(), 1) > 2048;
  });
}

TEST(Shrink, LayoutNeedsOnlyOneChoice) {
  expect_minimum(R"({"L": 2, "layout": {"step": {}}})", [](Source& src) {
    const Shape shape = {src.dim("L", 1, 4096)};
    return !src.array("x", f32, shape, {}, src.layout("layout", 1)).is_contiguous();
  });
}

TEST(Shrink, AnEmptyAxisIsNotSimplerThanALongerOne) {
  expect_minimum(R"({"b": 2})", [](Source& src) {
    const int64_t first = src.dim("a", 0, 100);
    return first != src.dim("b", 0, 100);
  });
}

TEST(Shrink, ASettingLeavesTheOptionThatItDoesNotNeed) {
  expect_minimum(R"({"centered": true})", [](Source& src) {
    const bool by_default = src.flag("centered");
    return src.option("group", [](Source& group) { return group.flag("centered"); })
        .value_or(by_default);
  });
}

TEST(Shrink, Reals) {
  expect_minimum(R"({"x": 3.0})", [](Source& src) { return src.real("x", -100, 100) > 2.5; });
  expect_minimum(R"({"x": 0.375})", [](Source& src) {
    const double x = src.real("x", 0, 1);
    return x > 0.3 && x < 0.45;
  });
}

TEST(Shrink, NearlyEqualIntegers) {
  expect_minimum(R"({"a": 10, "b": 9})", [](Source& src) {
    const int64_t a = src.integer("a", 1, 1 << 30);
    return std::abs(a - src.integer("b", 1, 1 << 30)) == 1 && a >= 10;
  });
}

TEST(Shrink, ListThatIsNotItsReverse) {
  expect_minimum(R"({"items": [0, 1]})", [](Source& src) {
    const Integers items = integers(src, "items");
    return !std::equal(items.begin(), items.end(), items.rbegin());
  });
}

TEST(Shrink, DistinctValuesAcrossLists) {
  expect_minimum(R"({"lists": [[0, 1, -1, 2, -2]]})", [](Source& src) {
    std::set<int64_t> all;
    for (const Integers& items :
         src.list("lists", 0, 100, [](Source& one) { return integers(one, ""); })) {
      all.insert(items.begin(), items.end());
    }
    return all.size() >= 5;
  });
}

TEST(Shrink, LengthDrawnBeforeItsList) {
  expect_minimum(R"({"items": [900]})", [](Source& src) {
    const int64_t count = src.integer("n", 1, 100);
    return std::ranges::max(src.list("items", count, count, [](Source& item) {
             return item.integer("", 0, 1000);
           })) >= 900;
  });
}

TEST(Shrink, IndicesHeldAsIntegers) {
  expect_minimum(R"({"items": [1, 0]})", [](Source& src) {
    const Integers items = integers(src, "items", 0, 10);
    assume(std::ranges::all_of(items, [&](int64_t item) { return item < std::ssize(items); }));
    for (int64_t i = 0; i < std::ssize(items); ++i) {
      if (items[i] != i && items[items[i]] == i) return true;
    }
    return false;
  });
}

TEST(Shrink, TreeWithLeavesAtTwoDepths) {
  expect_minimum(
      R"({"joints": [{}, {"parent": 0}, {"parent": 0}, {"parent": 1}]})", [](Source& src) {
        const Integers parents =
            src.list("joints", 1, 1024, [](Source& one) { return one.earlier("parent"); });
        Integers depths;
        for (const int64_t parent : parents) depths.push_back(parent < 0 ? 0 : depths[parent] + 1);
        std::set<int64_t> leaf_depths;
        for (int64_t joint = 0; joint < std::ssize(parents); ++joint) {
          if (std::ranges::count(parents, joint) == 0) leaf_depths.insert(depths[joint]);
        }
        return leaf_depths.size() > 1;
      });
}

/// Nothing for a division by zero.
std::optional<int64_t> evaluate(Source& src, bool is_divisor = false) {
  const size_t op = src.choice("op", {"number", "add", "divide"});
  if (op == 0) {
    const int64_t number = src.integer("value", -1000, 1000);
    assume(!is_divisor || number != 0);
    return number;
  }
  const auto left = src.group("left", [](Source& part) { return evaluate(part); });
  const auto right = src.group("right", [&](Source& part) { return evaluate(part, op == 2); });
  if (!left || !right || (op == 2 && *right == 0)) return std::nullopt;
  return op == 1 ? *left + *right : *left / *right;
}

TEST(Shrink, RecursiveStructure) {
  expect_minimum(R"({"op": "divide", "right": {"op": "add"}})",
                 [](Source& src) { return !evaluate(src).has_value(); });
}

}  // namespace
}  // namespace sf
