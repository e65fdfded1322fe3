// The installed libraries, inside a GoogleTest program with a `main` of its own.
#include <ATen/ops/ones.h>
#include <gtest/gtest.h>

#include <shapefuzz/fused/collate.h>
#include <shapefuzz/rapidcheck.h>
#include <shapefuzz/shapefuzz.h>

namespace {

TEST(Installed, FusedPads) {
  EXPECT_EQ(sf::fused::pad({at::ones({1}), at::ones({3})}).data.sizes(), at::IntArrayRef({2, 3}));
}

TEST(Installed, RapidCheckDrawsFromAGenerator) {
  const auto draw = [](sf::Source& source) { return source.integer("n", 0, 9); };
  EXPECT_FALSE(rc::check([&] { RC_ASSERT(*sf::as_gen(draw) < 2); }));
}

TEST(Installed, AContractRunsInsideATest) {
  const auto first = [](const std::vector<at::Tensor>& samples) { return samples[0].unsqueeze(0); };
  EXPECT_FALSE(sf::find(sf::collate(first).only({"matches_reference"})).findings.empty());
}

}  // namespace
