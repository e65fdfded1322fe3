// For a test that must hold on many seeds. `./run test` tries the first, and `--thorough` all.
#pragma once

#include <gtest/gtest.h>

// NOLINTBEGIN(bugprone-macro-parentheses): it names a type.
/// Declares `Suite`, whose TEST_Ps get the seeds from 0 to `count - 1` from GetParam().
#define SHAPEFUZZ_SEEDED_SUITE(Suite, count)                  \
  using Suite = testing::TestWithParam<int>;                  \
  INSTANTIATE_TEST_SUITE_P(First, Suite, testing::Values(0)); \
  INSTANTIATE_TEST_SUITE_P(Thorough, Suite, testing::Range(1, count))
// NOLINTEND(bugprone-macro-parentheses)
