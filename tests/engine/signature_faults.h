// Shrinks a fault that is stated over a signature's arguments.
#pragma once

#include <gtest/gtest.h>

#include <numeric>

#include "fuzz/signature/draw.h"
#include "tests/support/shrinking.h"

namespace sf::test {

/// A signature's arguments, by position, and its dims, by name.
struct Given {
  signature::Input input;

  int64_t operator[](std::string_view dim) const { return *engine::find_dim(input.dims, dim); }
  const Array& array(size_t argument, size_t element = 0) const {
    return input.arguments[argument].operands[element].array;
  }
  std::vector<double> values(size_t argument, size_t element = 0) const {
    return array(argument, element).reals();
  }
  double total(size_t argument) const {
    const std::vector<double> all = values(argument);
    return std::accumulate(all.begin(), all.end(), 0.0);
  }
  double real(size_t argument) const { return input.arguments[argument].real; }
};

/// `minimum` is the case's JSON without quotes and spaces.
inline void expect_minimum(const std::string& text, bool (*fails)(const Given&),
                           const std::string& minimum) {
  const signature::Signature signature = signature::parse(text);
  for (uint64_t seed = 0; seed < 30; ++seed) {
    std::string got = minimum_of([&](Source& src) { return fails({draw(signature, src)}); }, seed);
    std::erase_if(got,
                  [](char letter) { return letter == '"' || letter == ' ' || letter == '\n'; });
    ASSERT_EQ(got, minimum) << "seed " << seed;
  }
}

}  // namespace sf::test
