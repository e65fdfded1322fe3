// The 13 problems of the shrinking challenge (github.com/jlink/shrinking-challenge).
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <shapefuzz/source.h>

namespace sf::bench {

using Integers = std::vector<int64_t>;
using Lists = std::vector<Integers>;

/// A sum or a quotient of two children, or a number.
struct Term {
  char op = 0;
  int64_t number = 0;
  std::vector<Term> children;
};

/// Nothing, or a value with two heaps below it.
struct Heap {
  std::optional<int64_t> value;
  std::vector<Heap> children;
};

/// The input as Python would print it, if it fails.
using Counterexample = std::optional<std::string>;

/// What each library's generators feed. An input that breaks a precondition is discarded by
/// `assume`.
namespace challenge {

Counterexample reverse(const Integers& items);
Counterexample bound5(Lists lists);
Counterexample large_union(const Lists& lists);
Counterexample calculator(const Term& term);
Counterexample length_list(const Integers& items);
Counterexample coupling(const Integers& items);
Counterexample deletion(const Integers& items, int64_t index);
Counterexample distinct(const Integers& items);
Counterexample nested_lists(const Lists& lists);
Counterexample binheap(const Heap& heap);
Counterexample difference(int64_t a, int64_t b, int64_t least, int64_t most);

int64_t sum_in_16_bits(const Integers& items);

}  // namespace challenge

struct Challenge {
  std::string name;
  /// Any of them counts as the minimum.
  std::vector<std::string> smallest;
  std::function<Counterexample(Source&)> draw;
};

const std::vector<Challenge>& challenges();

}  // namespace sf::bench
