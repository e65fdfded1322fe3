// Two targets of the attention domain. The faulty one masks with a plain lower triangle, which is
// right in training and wrong as soon as keys are cached.
#include <ATen/ops/arange.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include <shapefuzz/aten.h>

#include "domain.h"

namespace {

sf::Array attend(const attention::Input& input, int64_t diagonal) {
  sf::Staging staging;
  const at::Tensor lengths = staging.tensor(input.lengths);
  const int64_t keys = input.key.size(2);
  at::Tensor mask = at::arange(keys, lengths.options())
                        .lt(lengths.view({-1, 1, 1, 1}))
                        .expand({-1, 1, input.query.size(2), keys});
  if (input.causal) mask = mask.tril(diagonal);
  return sf::to_array(at::scaled_dot_product_attention(
      staging.tensor(input.query), staging.tensor(input.key), staging.tensor(input.value), mask));
}

sf::Array faulty(const attention::Input& input) { return attend(input, 0); }

sf::Array fixed(const attention::Input& input) {
  return attend(input, input.key.size(2) - input.query.size(2));
}

SHAPEFUZZ_TARGET("attention/faulty", attention::contract(faulty));
SHAPEFUZZ_TARGET("attention/fixed", attention::contract(fixed));

}  // namespace
