// `--device simt`, through the programs that a user would run.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "fuzz/corpus/files.h"
#include "tests/support/program.h"

namespace sf::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

struct Planted {
  std::string cause;
  /// The shortest row that shows it, worked out from the kernel.
  int length;
};

const std::map<std::string, Planted> planted = {
    {"memory/off_by_one", {"out-of-bounds", 1}},
    {"memory/padded_pitch", {"out-of-bounds", 49}},
    {"memory/only_on_ampere", {"out-of-bounds", 12}},
    {"memory/small_tile", {"out-of-bounds", 41}},
    {"memory/elements_for_bytes", {"out-of-bounds", 17}},
    {"memory/whole_row_in_shared", {"invalid-launch", 12289}},
    {"memory/small_local_array", {"out-of-bounds", 7}},
    {"memory/vector_at_any_offset", {"misaligned", 7}},
    {"memory/struct_at_any_offset", {"misaligned", 5}},
    {"memory/host_pointer_in_table", {"host-pointer", 1}},
    {"memory/freed_too_soon", {"use-after-free", 1}},
    {"memory/read_on_the_host", {"device-pointer", 1}},
    {"memory/copy_of_whole_words", {"out-of-bounds", 8}},
    {"memory/tile_with_holes", {"unwritten-shared-memory", 3}},
    {"memory/accumulator_not_cleared", {"unwritten-shared-memory", 65}},
    {"memory/asserts_a_short_row", {"device-assert", 20}},
    {"threads/missing_atomic", {"global-race", 2}},
    {"threads/unguarded_device_variable", {"global-race", 65}},
    {"threads/missing_barrier", {"shared-race", 33}},
    {"threads/tile_reused_too_soon", {"shared-race", 66}},
    {"threads/cleared_without_barrier", {"global-race", 2}},
    {"threads/last_writer_wins", {"global-race", 11}},
    {"threads/missing_fence", {"global-race", 65}},
    {"threads/volatile_warp_sum", {"warp-lockstep", 4}},
    {"threads/block_atomic_across_blocks", {"global-race", 65}},
    {"threads/claimed_without_atomic", {"global-race", 2}},
    {"threads/copy_not_waited_for", {"unwritten-shared-memory", 6}},
    {"threads/streams_not_joined", {"stream-race", 10}},
    {"threads/barrier_in_each_branch", {"divergent-barrier", 1}},
    {"threads/return_before_shuffle", {"divergent-warp", 1}},
    {"threads/shuffle_in_a_branch", {"divergent-warp", 1}},
    {"threads/dropped_tail", {"copy", 65}},
    {"threads/empty_grid", {"invalid-launch", 0}},
    {"threads/too_many_threads", {"invalid-launch", 1025}},
    {"threads/too_many_blocks_in_y", {"invalid-launch", 65536}},
    {"threads/beyond_launch_bounds", {"invalid-launch", 129}},
};

Finished check(const Sandbox& box, const std::string& pattern, int cases = 1000) {
  return box.run("kernels", {"check", pattern, "--device", "simt", "--json", "-", "--jobs", "1",
                             "--no-explain", "--cases", std::to_string(cases)});
}

/// "FILE:LINE" of the first line that holds `code`.
std::string line_of(const std::string& file, const std::string& code) {
  const std::string text = runner::read_file(source_path("tests/simt/" + file));
  const std::string before = text.substr(0, text.find(code));
  return file + ":" + std::to_string(1 + std::ranges::count(before, '\n'));
}

void expect_found_and_shrunk(const std::vector<std::string>& names, int seed) {
  std::vector<std::string> arguments = {
      "check",  "--device", "simt",         "--json", "-",
      "--jobs", "1",        "--no-explain", "--seed", std::to_string(seed)};
  for (const std::string& name : names) arguments.push_back("faults/" + name);
  const json results = Sandbox().run("kernels", arguments).results();
  ASSERT_EQ(results.size(), names.size());
  for (const json& result : results) {
    const std::string id = result["id"];
    SCOPED_TRACE(id);
    const Planted& want = planted.at(id.substr(id.find('/') + 1));
    ASSERT_EQ(result["findings"].size(), 1) << result["findings"];
    const json& finding = result["findings"][0];
    EXPECT_EQ(finding["kind"], want.cause == "copy" ? "mismatch" : "sanitizer");
    EXPECT_EQ(finding["cause"], want.cause);
    EXPECT_EQ(finding["dims"]["L"], want.length);
    EXPECT_EQ(finding["rate"], 1.0);
  }
}

void expect_all_found_and_shrunk(int seed) {
  std::vector<std::string> names;
  names.reserve(planted.size());
  for (const auto& [name, fault] : planted) names.push_back(name);
  expect_found_and_shrunk(names, seed);
}

TEST(Simt, EveryPlantedFaultIsFoundAndShrunkToItsSmallestShape) { expect_all_found_and_shrunk(0); }

// It takes a minute, nearly all of it in starting the workers that confirm each finding.
TEST(Simt, DISABLED_EveryPlantedFaultIsFoundOnTenSeeds) {
  for (int seed = 0; seed < 10; ++seed) expect_all_found_and_shrunk(seed);
}

class AFaultOfEachKind : public testing::TestWithParam<int> {};

TEST_P(AFaultOfEachKind, IsFoundAndShrunk) {
  expect_found_and_shrunk(
      {"memory/padded_pitch", "memory/vector_at_any_offset", "memory/host_pointer_in_table",
       "memory/tile_with_holes", "memory/whole_row_in_shared", "threads/missing_barrier",
       "threads/last_writer_wins", "threads/missing_atomic", "threads/barrier_in_each_branch",
       "threads/shuffle_in_a_branch", "threads/dropped_tail", "threads/empty_grid",
       "threads/too_many_threads", "threads/too_many_blocks_in_y"},
      GetParam());
}

INSTANTIATE_TEST_SUITE_P(Thorough, AFaultOfEachKind, testing::Range(1, 10));

TEST(Simt, CorrectIdiomsRaiseNoAlarm) {
  const Finished run = check(Sandbox(), "idioms", 200);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_GE(run.results().size(), 23);
}

TEST(Simt, ARaceNamesItsKernelThreadsAndBothLines) {
  const Finished run = check(Sandbox(), "faults/threads/missing_barrier");
  const std::string message = run.findings().at(0)["message"];
  EXPECT_THAT(message, HasSubstr("in kernel sf::test::missing_barrier\n"));
  EXPECT_THAT(message, HasSubstr("read by block (0,0,0) thread (0,0,0) at " +
                                 line_of("thread_faults.cu", "atomicAdd(total, tile[i])")));
  EXPECT_THAT(message, HasSubstr("write by block (0,0,0) thread (32,0,0) at " +
                                 line_of("thread_faults.cu", "tile[threadIdx.x] = in[thread_in")));
  EXPECT_THAT(run.err, Not(HasSubstr("GPU")));
}

TEST(Simt, AFindingReplaysUnderSimtAndIsSkippedElsewhere) {
  const Sandbox box;
  const Finished run = check(box, "faults/memory/small_tile");
  const std::string file = run.findings().at(0)["file"];
  EXPECT_THAT(run.err, HasSubstr("replay " + file + " --device simt"));
  const Finished replayed = box.run("kernels", {"replay", file, "--device", "simt", "--json", "-"});
  EXPECT_EQ(replayed.status, 1);
  EXPECT_EQ(replayed.findings().at(0)["fingerprint"], run.findings().at(0)["fingerprint"]);
  EXPECT_THAT(box.run("kernels-simt", {"replay", file, "--device", "cpu"}).out,
              HasSubstr("requires --device simt"));
}

TEST(Simt, LibFuzzerDrivesKernels) {
  const auto findings = Sandbox()
                            .run("kernels", {"fuzz", "faults/threads/tile_reused_too_soon",
                                             "--device", "simt", "--cases", "300", "--json", "-"})
                            .findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["case"].dump(), R"({"L":66})");
}

TEST(Simt, TheFuzzerSolvesAKernelsPredicates) {
  const auto findings =
      Sandbox()
          .run("kernels", {"fuzz", "conditions/kernel", "--device", "simt", "--cases", "3000",
                           "--fail-fast", "--no-explain", "--json", "-"})
          .findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["case"].dump(), R"({"L":3777})");
}

TEST(Simt, TensorsAreDeviceMemoryOfTheirExactSize) {
  const Finished run =
      Sandbox().run("tensors", {"check", "--device", "simt", "--cases", "100", "--json", "-"});
  std::map<std::string, std::string> causes;
  for (const json& result : run.results()) {
    causes[result["id"]] =
        result["findings"].empty() ? result["status"] : result["findings"][0]["cause"];
  }
  EXPECT_EQ(causes,
            (std::map<std::string, std::string>{{"tensors/reverse/left_on_the_cpu", "host-pointer"},
                                                {"tensors/reverse/one_too_many", "out-of-bounds"},
                                                {"tensors/reverse/staged", "pass"}}));
}

TEST(Simt, ANightFuzzesThePropertiesOfCudaFiles) {
  const Finished night = Sandbox().run(
      "kernels", {"nightly", "faults/threads/missing_barrier", "--time", "3s", "--json", "-"});
  EXPECT_EQ(night.status, 1) << night.err;
  ASSERT_EQ(night.results().size(), 1);
  EXPECT_EQ(night.results()[0]["device"], "simt");
}

TEST(Simt, AProgramWithoutKernelsCannotRun) {
  const Finished run = Sandbox().run("planted", {"check", "--device", "simt"});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, ContainsRegex("--device simt: .*planted-simt is not built"));
}

TEST(Simt, TheExamplePasses) {
  const Finished run =
      Sandbox().run("row_sums", {"check", "--device", "simt", "--cases", "200", "--json", "-"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.results().at(0)["cases"], 200);
}

}  // namespace
}  // namespace sf::test
