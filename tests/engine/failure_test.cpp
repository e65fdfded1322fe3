#include "fuzz/property/failure.h"

#include <gtest/gtest.h>

#include "fuzz/corpus/requirement.h"

namespace sf::runner {
namespace {

TEST(Failure, BlankingKeepsTheWordsAndDropsWhatVariesWithTheCase) {
  EXPECT_EQ(blanked("got [3, 46] at entry 0 and [] at entry 12"),
            "got # at entry # and # at entry #");
  EXPECT_EQ(blanked("expected Float but found BFloat16"),
            blanked("expected c10::Half but found long int"));
  EXPECT_EQ(blanked("value -1.5e-3 is bad"), blanked("value 7 is bad"));
  EXPECT_EQ(blanked("shapes (2x3) and (4, 5, 6)"), blanked("shapes (10x1) and (1)"));
  EXPECT_EQ(blanked("a torch.cuda.FloatTensor"), blanked("a torch.cuda.LongTensor"));
  EXPECT_EQ(blanked("x > 0 FAILED, please report a bug. one"),
            blanked("x > 0 FAILED, please report a bug. two"));
  EXPECT_EQ(blanked("no tensor([[0.5],\n [1.0]], size=(2, 1), requires_grad=True) here"),
            blanked("no tensor(-1.) here"));
  EXPECT_EQ(blanked("no array([True, Fal"), blanked("no array([])"));
  EXPECT_NE(blanked("no tensor(1) here"), blanked("no tensor(1) there"));
  EXPECT_NE(blanked("tensor a (2)"), blanked("tensor b (2)"));
}

TEST(Failure, TheFingerprintIgnoresTheMessageAndIsStable) {
  const Failure failure{.kind = FailureKind::exception, .cause = "c10::Error", .message = "one"};
  const Failure reworded{.kind = FailureKind::exception, .cause = "c10::Error", .message = "two"};
  EXPECT_EQ(fingerprint("collate/reported/round_trip", failure), "v1-7b076ce7607d65eb");
  EXPECT_EQ(fingerprint("a/b/c", failure), fingerprint("a/b/c", reworded));
  EXPECT_NE(fingerprint("a/b/c", failure), fingerprint("a/b/d", failure));
  EXPECT_NE(symptom_of(failure), symptom_of(reworded));
}

TEST(Requirement, ComparesVersionsByNumberAndInAsManyPartsAsGiven) {
  const runner::Abilities here{.device = "cpu", .torch_version = "2.14.1+cpu"};
  for (const char* met :
       {"cpu", "torch>=2.9", "torch >= 2.14", "torch==2.14", "torch<2.15", "torch<=2.14"}) {
    EXPECT_EQ(runner::why_unmet(met, here), "") << met;
  }
  EXPECT_EQ(runner::why_unmet("torch>=2.14.2", here),
            "requires torch>=2.14.2, and this is 2.14.1+cpu");
  EXPECT_EQ(runner::why_unmet("cuda", here), "requires --device cuda");
  EXPECT_THROW(runner::why_unmet("torch=>2", here), std::runtime_error);
}

}  // namespace
}  // namespace sf::runner
