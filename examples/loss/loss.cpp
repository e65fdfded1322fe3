// A loss in which [B] meets [B,1]. They broadcast to [B,B], so every prediction is compared with
// every target. Nothing raises, and the model learns the mean.
#include <ATen/TensorOperators.h>

#include <shapefuzz/shapefuzz.h>

namespace {

at::Tensor faulty_errors(const at::Tensor& prediction, const at::Tensor& target) {
  return (prediction - target).square().mean(-1);
}

at::Tensor fixed_errors(const at::Tensor& prediction, const at::Tensor& target) {
  return (prediction - target.unsqueeze(-1)).square().mean(-1);
}

// No reference is needed: a sample's error must not depend on the rest of its batch.
constexpr const char* signature = "prediction: f32[B,1] grad; target: f32[B]";

SHAPEFUZZ_PROPERTY("loss/faulty/per_sample", signature, faulty_errors, sf::batch_independent("B"));
SHAPEFUZZ_PROPERTY("loss/fixed/per_sample", signature, fixed_errors, sf::batch_independent("B"),
                   sf::returns("f32[B]"), sf::gradients_match());

}  // namespace
