// The generator, the float64 reference and the properties.
#include "domain.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <shapefuzz/expect.h>

namespace attention {

void describe(const Input& input, sf::Description& description) {
  description.array("query", input.query, "B H Q D");
  description.array("key", input.key, "B H K D");
  description.array("value", input.value, "B H K D");
  description.array("lengths", input.lengths, "B");
  description.scalar("causal", input.causal);
}

namespace {

constexpr double largest = 2;

Input draw(sf::Source& src) {
  const int64_t heads = src.dim("H", 1, 16);
  const int64_t queries = src.dim("Q", 1, 128);
  // Drawn as what is added to the simplest input, so that shrinking takes it away.
  const int64_t keys = queries + src.integer("cached", 0, 64);
  const int64_t depth = src.dim("D", 1, 64);
  const std::vector<int64_t> lengths = src.list(
      "padding", 1, 16, [&](sf::Source& one) { return keys - one.integer("", 0, keys - 1); });
  const int64_t batch = std::ssize(lengths);
  src.note("B", batch);
  src.note("longest", std::ranges::max(lengths));
  const auto tensor = [&](const std::string& name, int64_t length) {
    return src.array(name, sf::f32, {batch, heads, length, depth},
                     sf::Values::between(-largest, largest), src.layout(name + "_layout", 4));
  };
  return {.query = tensor("query", queries),
          .key = tensor("key", keys),
          .value = tensor("value", keys),
          .lengths = sf::Array::from_integers(sf::i64, {batch}, lengths),
          .causal = src.flag("causal")};
}

/// One query's result, over the first `seen` rows of `keys` and `values`.
std::vector<double> attend(const std::vector<double>& query, const std::vector<double>& keys,
                           const std::vector<double>& values, int64_t seen) {
  const int64_t depth = std::ssize(query);
  std::vector<double> result(depth);
  double total = 0;
  for (int64_t row = 0; row < seen; ++row) {
    const double score = std::inner_product(query.begin(), query.end(), &keys[row * depth], 0.0);
    const double weight = std::exp(score / std::sqrt(depth));
    total += weight;
    for (int64_t i = 0; i < depth; ++i) result[i] += weight * values[(row * depth) + i];
  }
  for (double& element : result) element /= total;
  return result;
}

sf::Array reference(const Input& input) {
  const int64_t queries = input.query.size(2);
  const int64_t cached = input.key.size(2) - queries;
  const sf::Array result(sf::f64, input.query.shape());
  for (int64_t sample = 0; sample < result.size(0); ++sample) {
    const int64_t length = input.lengths.integers()[sample];
    for (int64_t head = 0; head < result.size(1); ++head) {
      const std::vector<double> keys = input.key[sample][head].reals();
      const std::vector<double> values = input.value[sample][head].reals();
      for (int64_t at = 0; at < queries; ++at) {
        const int64_t seen = input.causal ? std::min(length, cached + at + 1) : length;
        result[sample][head][at].assign(
            attend(input.query[sample][head][at].reals(), keys, values, seen));
      }
    }
  }
  return result;
}

/// A score's absolute error is its weight's relative one, and then the weighted values are summed.
sf::Tolerance tolerance_of(const Input& input) {
  const int64_t depth = input.key.size(3);
  const double score = sf::tolerance_for(sf::f32, largest * largest, depth).absolute;
  sf::Tolerance tolerance = sf::tolerance_for(sf::f32, largest, input.key.size(2));
  tolerance.absolute += 2 * largest * score / std::sqrt(depth);
  return tolerance;
}

void matches_reference(const Input& input, const Target& target) {
  sf::expect_close("reference", target(input), reference(input), tolerance_of(input));
}

void ignores_padding(const Input& input, const Target& target) {
  Input changed = input;
  changed.value = input.value.clone();
  for (int64_t sample = 0; sample < input.lengths.size(0); ++sample) {
    const int64_t length = input.lengths.integers()[sample];
    const sf::Array padding = changed.value[sample].narrow(1, length, input.key.size(2) - length);
    padding.assign(std::vector<double>(padding.numel(), 1e6));
  }
  sf::expect_equal("padding", target(changed), target(input));
}

}  // namespace

sf::Contract contract(const Target& target) {
  sf::Contract contract;
  contract.add("reference", draw, matches_reference, target);
  contract.add("ignores_padding", draw, ignores_padding, target);
  return contract;
}

}  // namespace attention
