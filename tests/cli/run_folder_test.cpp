// Runs that meet in one `--out`.
#include <gmock/gmock.h>

#include <future>

#include "tests/support/program.h"

namespace sf::test {
namespace {

class SharedFolder : public testing::Test {
 protected:
  int check(std::vector<std::string> words) const {
    words.insert(words.begin(), {"check", "--corpus", "empty", "--no-explain", "--jobs", "1"});
    return box.run("kept_cases", words).status;
  }

  std::vector<std::string> reported() const {
    std::vector<std::string> lines;
    for (const nlohmann::json& result :
         box.run("kept_cases", {"report", "out", "--json", "-"}).results()) {
      lines.push_back(result["id"].get<std::string>() + " " + result["status"].get<std::string>());
    }
    return lines;
  }

  const Sandbox box;
};

TEST_F(SharedFolder, ARunKeepsAnothersFindingUntilItsFileIsDeleted) {
  EXPECT_EQ(check({"other/wrong"}), 1);
  EXPECT_EQ(check({"other/right"}), 0);
  EXPECT_THAT(reported(), testing::ElementsAre("other/right/holds pass", "other/wrong/holds fail"));
  // The first case passes, so only the saved finding can fail this.
  EXPECT_EQ(check({"other/wrong", "--cases", "1"}), 1);

  std::filesystem::remove_all(box.path("out/findings"));
  EXPECT_EQ(check({"other/right"}), 0);
  EXPECT_THAT(reported(), testing::ElementsAre("other/right/holds pass"));
}

TEST_F(SharedFolder, ShardsAreAllThere) {
  check({"other", "--shard", "1/2"});
  check({"other", "--shard", "2/2"});
  EXPECT_THAT(reported(), testing::ElementsAre("other/right/holds pass", "other/wrong/holds fail"));
  EXPECT_EQ(box.run("kept_cases", {"merge", "out"}).status, 1);
}

TEST_F(SharedFolder, RunsAtTheSameTimeAreAllThere) {
  auto longer =
      std::async(std::launch::async, [&] { return check({"other/right", "--time", "2s"}); });
  while (!exists(box.path("out/run.json"))) std::this_thread::yield();
  EXPECT_EQ(
      Sandbox()
          .run("kept_cases", {"check", "test_states", "--cases", "5", "--out", box.path("out")})
          .status,
      0);
  EXPECT_EQ(longer.get(), 0);
  EXPECT_THAT(reported(),
              testing::ElementsAre("other/right/holds pass", "test_states/test_length/holds pass"));
}

}  // namespace
}  // namespace sf::test
