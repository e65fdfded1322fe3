// The plan of very large cases, and their shrinking. No test fills a large array.
#include <gmock/gmock.h>

#include <fstream>

#include <shapefuzz/large.h>

#include "fuzz/engine/large/ladders.h"
#include "fuzz/search/very_large_climb.h"
#include "fuzz/signature/draw.h"
#include "fuzz/workers/free_memory.h"
#include "tests/support/shrinking.h"

namespace sf::test {
namespace {

using engine::Ladder;
using testing::ElementsAre;
using testing::Pair;

engine::Generator generator_of(const std::string& text) {
  return [signature = signature::parse(text)](Source& source) { draw(signature, source); };
}

std::vector<Ladder> ladders_of(const engine::Generator& generator) {
  const auto rebuild = [&](const engine::Node& draft) { return engine::repair(generator, draft); };
  const auto sample = [&] { return engine::generate(generator, 0, 0); };
  return ladders_from(engine::very_large_bases(rebuild, sample).at(0), rebuild);
}

/// Of each ladder, the last limit that its bounds let it pass.
std::vector<std::pair<std::string, int>> reach_of(const engine::Generator& generator) {
  std::vector<std::pair<std::string, int>> reach;
  for (const Ladder& ladder : ladders_of(generator)) {
    if (ladder.style != Ladder::Style::counts) continue;
    reach.emplace_back(ladder.name, 0);
    for (const int limit : engine::dtype_limits) {
      if (draft_of(ladder, limit, engine::count_past(limit))) reach.back().second = limit;
    }
  }
  return reach;
}

TEST(Ladders, KeepToStatedBoundsAlone) {
  EXPECT_THAT(reach_of(generator_of("x: f32[B,L]; B in 1..4096")),
              ElementsAre(Pair("B*L", 32), Pair("B", 11), Pair("L", 32)));
  EXPECT_THAT(reach_of(generator_of("x: f32[H,W]; H in 1..5000; W in 1..5000")),
              ElementsAre(Pair("H*W", 24), Pair("H", 11), Pair("W", 11)));
  EXPECT_THAT(reach_of(generator_of("x: f32[L]; where L <= 40000")), ElementsAre(Pair("L", 15)));
  EXPECT_THAT(reach_of(generator_of("x: f32[L]; usually L in 1..8; usually where L < 5")),
              ElementsAre(Pair("L", 32)));
}

TEST(Ladders, CountATensorsElements) {
  EXPECT_THAT(reach_of(generator_of("x: f32[N,N,3]; N in 1..200")),
              ElementsAre(Pair("3*N*N", 16), Pair("N", 0)));
}

TEST(Ladders, FindLongAxesBehindAChoice) {
  const auto generator = [](Source& source) {
    source.dim("N", 1, source.flag("wide") ? 1 << 20 : 8);
  };
  EXPECT_THAT(reach_of(generator), ElementsAre(Pair("N", 16)));
}

TEST(Ladders, StopEarlyWhereEachElementIsADraw) {
  const auto generator = [](Source& source) {
    source.permutation("order", dim_or_more(source, "N", 1, 9));
  };
  EXPECT_THAT(reach_of(generator), ElementsAre(Pair("N", 11)));
}

TEST(Ladders, MakeCasesThatPassTheLimitAndReplayFromASmallFile) {
  for (const char* text :
       {"x: f32[B,C,L]; where L % 8 == 0", "t: f32[V,D]; ids: i64[N] in 0..<V", "x: f32[...,4]"}) {
    const engine::Generator generator = generator_of(text);
    for (const Ladder& ladder : ladders_of(generator)) {
      const auto item = engine::repair(generator, *draft_of(ladder, 15, engine::count_past(15)));
      EXPECT_GT(count_in(ladder, item->tree), 1 << 15) << text << ": " << ladder.name;
      EXPECT_LT(count_in(ladder, item->tree), 1 << 16) << text << ": " << ladder.name;
      EXPECT_LT(text_of(*item).size(), 400);
      const auto replayed = engine::replay(generator, runner::parse_tree(text_of(*item)));
      EXPECT_EQ(hash_of(replayed->tree), hash_of(item->tree));
    }
  }
}

TEST(TheMark, IsWhatLiftsADefaultBound) {
  EXPECT_THROW(engine::replay(generator_of("x: f32[L]"), runner::parse_tree(R"({"L": 4097})")),
               engine::CaseError);
}

/// The sizes that it ends at, and the calls that it took.
std::pair<Shape, int> shrunk(int64_t hi, const std::function<bool(int64_t, int64_t)>& fails,
                             const std::string& sizes) {
  int calls = -1;
  FaultOracle oracle([&](Source& source) {
    ++calls;
    const int64_t height = source.dim("H", 1, hi);
    return fails(height, source.dim("W", 1, hi));
  });
  const auto start = oracle.rebuild(
      runner::parse_tree(R"j({"(very large)": true, )j" + sizes + "}"), engine::max_case_elements);
  const engine::Case least = shrink_very_large(*start, oracle);
  return {{least.dims[0].second, least.dims[1].second}, calls};
}

TEST(Shrinking, ReachesTheLeastSizeInFewCalls) {
  constexpr int64_t f32_limit = 1 << 24;
  const auto counts = [](int64_t height, int64_t width) { return height * width > f32_limit; };
  const std::string square = R"("H": 4580, "W": 4580)";
  EXPECT_THAT(shrunk(INT32_MAX, counts, square), Pair(Shape{1, f32_limit + 1}, testing::Le(8)));
  // 2^24 + 1 is 97 * 257 * 673.
  EXPECT_THAT(shrunk(1 << 20, counts, square), Pair(Shape{97, 172961}, testing::Le(8)));
  EXPECT_THAT(shrunk(
                  INT32_MAX, [](int64_t, int64_t width) { return width >= 20'000'000; },
                  R"("H": 3, "W": 20971520)"),
              Pair(Shape{1, 20'000'000}, testing::Le(40)));
}

TEST(Cost, GrowsWithTheVolumeButNotWithWhatEveryCallTakes) {
  using runner::Seconds;
  constexpr int64_t megabyte = 1 << 20;
  const runner::Rung linear = runner::least_cost(
      {{16, 1 << 16, Seconds(3), 0}, {24, 1 << 24, Seconds(3.6), 116 * megabyte}}, 31);
  EXPECT_EQ(linear.memory, 12800 * megabyte);
  EXPECT_NEAR(linear.time.count(), 64, 1e-6);
  const runner::Rung square =
      runner::least_cost({{8, 1 << 16, {}, 0}, {11, 1 << 22, {}, 26 * megabyte}}, 15);
  EXPECT_EQ(square.memory, 2560 * megabyte);
}

TEST(FreeMemory, IsTheLeastOfTheMachinesAndEachCgroups) {
  const std::filesystem::path root = testing::TempDir() + "shapefuzz-free-memory";
  std::filesystem::remove_all(root);
  const auto write = [&](const std::string& path, const std::string& text) {
    create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  const auto megabytes = [&] { return (runner::free_memory(root) >> 20) + 256; };
  write("proc/meminfo", "MemFree: 1 kB\nMemAvailable:  8388608 kB\n");
  EXPECT_EQ(megabytes(), 8192);
  write("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "4294967296\n");
  write("sys/fs/cgroup/job/memory.current", "2147483648\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 5\ninactive_file 1073741824\n");
  EXPECT_EQ(megabytes(), 3072);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n");
  EXPECT_EQ(megabytes(), 1024);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace sf::test
