// The shipped program and its corpus, as the README presents them.
#include <gmock/gmock.h>

#include <set>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(ProductThorough, CheckShowsTheReportedFaultsAsKnownAndFindsNothingNew) {
  const Finished run = Sandbox().run("shapefuzz", {"check", "--json", "-"});
  EXPECT_EQ(run.status, 0) << run.err;
  int reported = 0;
  for (const json& result : run.results()) {
    const std::string id = result["id"];
    if (id.find("/aten/") != std::string::npos) EXPECT_EQ(result["status"], "pass") << id;
    if (id.find("/reported/") == std::string::npos) continue;
    EXPECT_EQ(result["status"], "known") << id;
    ++reported;
  }
  EXPECT_EQ(reported, 4);
}

TEST(Product, WithAnEmptyCorpusTheReportedFaultsAreNew) {
  EXPECT_EQ(Sandbox()
                .run("shapefuzz", {"check", "*/reported", "--corpus", "empty", "--no-explain"})
                .status,
            1);
}

TEST(Product, EveryCorpusCaseDoesWhatItExpects) {
  const Finished run = Sandbox().run("shapefuzz", {"replay", "--json", "-"});
  EXPECT_EQ(run.status, 0) << run.err;
  for (const json& result : run.results()) {
    const std::string reason = result.value("reason", "");
    if (reason == "requires --device simt" || reason.starts_with("requires torch")) continue;
    EXPECT_THAT(result["status"], testing::AnyOf("pass", "known")) << result["file"];
  }
}

TEST(Product, AReportOfACppCaseSaysThatItsProgramMakesNoCall) {
  const auto report_of = [](const std::string& name) {
    return Sandbox().run(
        "shapefuzz", {"repro", "--issue", "--no-explain", source_path("corpus/collate/" + name)});
  };
  EXPECT_THAT(report_of("reported/images.json").out, HasSubstr("too large to list"));
  const Finished run = report_of("torch_pad_sequence/size-1-broadcast.json");
  EXPECT_THAT(run.out, testing::StartsWith("# `collate/torch_pad_sequence`: wrong result"));
  EXPECT_THAT(run.out, HasSubstr("```cpp\n// The input of a case"));
  EXPECT_THAT(run.out, HasSubstr("It makes no call, and was not run."));
  EXPECT_THAT(run.out, HasSubstr("- `LibTorch 2."));
}

TEST(Product, TheReportDrawsTheEdgeAtWhichTheReportedOptimizerLosesItsGradient) {
  const Sandbox box;
  box.run("shapefuzz", {"check", "optimizer/reported", "--corpus", "empty", "--fail-fast"});
  const json finding =
      json::parse(box.read("out/run.json"))["parts"][0]["results"][0]["findings"][0];
  ASSERT_EQ(finding["view"]["picture"]["edges"].size(), 1);
  EXPECT_EQ(finding["view"]["picture"]["edges"][0]["cut"], true);
}

TEST(Product, TheRealSizesRaiseTheReportedMessages) {
  const Finished run = Sandbox().run("shapefuzz", {"replay", source_path("corpus/collate/reported"),
                                                   source_path("corpus/segmentation/reported"),
                                                   source_path("corpus/kinematics/reported")});
  for (const char* message :
       {"stack expects each tensor to be equal size",
        "but got [3, 46] at entry 0 and [3, 33] at entry 1",
        "but got [3, 915, 608] at entry 0 and [3, 531, 739] at entry 1",
        "but got [3615] at entry 0 and [3270] at entry 1",
        "tensor a (3) must match the size of tensor b (224) at non-singleton dimension 4",
        "tensor a (2) must match the size of tensor b (5) at non-singleton dimension 1"}) {
    EXPECT_THAT(run.out, HasSubstr(message));
  }
}

TEST(ProductThorough, EveryReportedCaseShrinksToAMinimumThatASearchFinds) {
  const Sandbox box;
  for (const std::string domain : {"collate", "segmentation", "kinematics", "optimizer"}) {
    std::set<json> minima;
    for (const json& finding : findings_of(domain + "/reported", 0)) minima.insert(finding["case"]);
    for (const auto& file :
         std::filesystem::directory_iterator(source_path("corpus/" + domain + "/reported"))) {
      const Finished run =
          box.run("shapefuzz", {"shrink", file.path(), "--no-explain", "--json", "-"});
      EXPECT_EQ(run.status, 0) << file.path();
      EXPECT_THAT(minima, testing::Contains(run.findings().at(0)["case"])) << file.path();
    }
  }
}

}  // namespace
}  // namespace sf::test
