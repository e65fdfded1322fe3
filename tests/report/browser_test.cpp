// The page as Chromium lays it out: light and dark, at 400 and 1,400 pixels.
#include <gmock/gmock.h>

#include "fuzz/corpus/files.h"
#include "fuzz/report/html.h"
#include "tests/report/sample_digest.h"
#include "tests/support/program.h"

namespace sf::report {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;
using Texts = std::vector<std::string>;

class Browser : public testing::Test {
 protected:
  void SetUp() override {
    if (sandbox_.run("/bin/sh", {"-c", "command -v chromium"}).status != 0) {
      GTEST_SKIP() << "chromium is not on the PATH";
    }
  }

  /// What measure.html finds in each of its four frames.
  json views_of(const Digest& digest) const {
    sandbox_.write("page.html", html_page(digest));
    sandbox_.write("measure.html",
                   runner::read_file(test::source_path("tests/report/measure.html")));
    const test::Finished run = sandbox_.run(
        "/usr/bin/env",
        {"HOME=" + sandbox_.path("empty").string(), "timeout", "120", "chromium", "--headless",
         "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile",
         "--allow-file-access-from-files", "--dump-dom",
         "file://" + sandbox_.path("measure.html").string()});
    const size_t start = run.out.find("[{");
    if (start == std::string::npos) throw std::runtime_error("no measurements: " + run.err);
    return json::parse(run.out.substr(start, run.out.rfind("}]") + 2 - start));
  }

 private:
  test::Sandbox sandbox_;
};

TEST_F(Browser, ShowsAReadablePageInOrderOfUrgency) {
  const json views = views_of(test::sample_digest(std::string(200, 'w')));
  ASSERT_THAT(views, SizeIs(4));
  for (const json& view : views) {
    EXPECT_THAT(view["order"].get<Texts>(),
                ElementsAre("verdict", "new", "regressions", "unfinished", "fixed", "known",
                            "coverage", "benchmarks", "searched"));
    EXPECT_THAT(view["folded"].get<Texts>(), ElementsAre("known", "searched"));
    EXPECT_NEAR(view["background"].get<double>(), view["dark"].get<bool>() ? 0 : 1, 0.15);
    EXPECT_GE(view["contrast"].get<double>(), 4.5);
    EXPECT_EQ(view["overflow"], 0);
    EXPECT_THAT(view["drawings"].get<std::vector<double>>(), AllOf(SizeIs(12), Each(Ge(30))));
    EXPECT_THAT(view["commands"].get<Texts>(), AllOf(SizeIs(5), Each("all")));
  }
}

TEST_F(Browser, KeepsHostileTextAsTextAndRefersToNothingOutside) {
  const json view = views_of(test::sample_digest(test::hostile_text)).at(0);
  const json harmless = views_of(test::sample_digest(std::string(200, 'w'))).at(0);
  EXPECT_EQ(view["elements"], harmless["elements"]);
  EXPECT_THAT(view["texts"].get<Texts>(), AllOf(Not(IsEmpty()), Each(test::hostile_text_shown)));
  EXPECT_THAT(view["references"].get<Texts>(), Each(StartsWith("#")));
  EXPECT_THAT(view["style"].get<std::string>(), Not(ContainsRegex("url\\(|@import|@font-face")));
}

}  // namespace
}  // namespace sf::report
