// Ordinary LibTorch functions, on which no general check may raise an alarm.
#include <ATen/TensorOperators.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/cosine_similarity.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/pad_sequence.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/upsample_bilinear2d.h>

#include <shapefuzz/function.h>

namespace {

using at::Tensor;

template <class Function>
sf::Contract all_checks(const char* signature, Function function, const char* results) {
  const std::initializer_list<std::pair<const char*, sf::Check>> checks = {
      {"batch", sf::batch_independent("B")}, {"layout", sf::layout_independent()},
      {"device", sf::device_independent()},  {"float64", sf::close_to_float64()},
      {"unchanged", sf::inputs_unchanged()}, {"finite", sf::finite()},
      {"repeatable", sf::repeatable()},      {"gradients", sf::gradients_match()},
      {"returns", sf::returns(results)}};
  sf::Contract contract;
  for (const auto& [name, check] : checks) {
    contract.properties.push_back(sf::given(signature, function, check));
    contract.properties.back().id = name;
  }
  return contract;
}

#define ORDINARY(name, ...) SHAPEFUZZ_TARGET("ordinary/" name, all_checks(__VA_ARGS__))

ORDINARY(
    "softmax", "x: T[B,...,C] grad; T in f32|f16|bf16",
    [](const Tensor& x) { return x.softmax(-1); }, "T[B,...,C]");
ORDINARY(
    "logsumexp", "x: f32[B,C] in -100..100 grad", [](const Tensor& x) { return x.logsumexp(1); },
    "f32[B]");
ORDINARY(
    "layer_norm", "x: f32[B,L,D] grad; w: f32[D] grad; b: f32[D] grad",
    [](const Tensor& x, const Tensor& w, const Tensor& b) {
      return at::layer_norm(x, w.sizes(), w, b);
    },
    "f32[B,L,D]");
ORDINARY(
    "conv2d", "x: f32[B,C,H,W] grad; w: f32[O,C,K,K] grad; K in 1..5; where H >= K and W >= K",
    [](const Tensor& x, const Tensor& w) { return at::conv2d(x, w); }, "f32[B,O,H-K+1,W-K+1]");
ORDINARY(
    "matmul", "a: f32[B,M,K] grad; b: f32[B,K,N] grad",
    [](const Tensor& a, const Tensor& b) { return a.matmul(b); }, "f32[B,M,N]");
ORDINARY(
    "linear", "x: f32[B,I] grad; w: f32[O,I] grad; b: f32[O] grad",
    [](const Tensor& x, const Tensor& w, const Tensor& b) { return at::linear(x, w, b); },
    "f32[B,O]");
ORDINARY(
    "sort", "x: f32[B,L] grad; down: bool",
    [](const Tensor& x, bool down) { return x.sort(1, down); }, "f32[B,L]; i64[B,L]");
ORDINARY(
    "topk", "x: f32[B,L] grad; k: int in 1..8; where k <= L",
    [](const Tensor& x, int64_t k) { return x.topk(k); }, "f32[B,k]; i64[B,k]");
ORDINARY(
    "max_pool2d", "x: f32[B,C,H,W] grad; k: int in 1..3; where H >= k and W >= k",
    [](const Tensor& x, int64_t k) { return at::max_pool2d(x, {k, k}); }, "f32[B,C,H//k,W//k]");
ORDINARY(
    "cross_entropy", "x: f32[B,C] grad; y: i64[B] in 0..<C",
    [](const Tensor& x, const Tensor& y) {
      return at::cross_entropy_loss(x, y, {}, at::Reduction::None);
    },
    "f32[B]");
ORDINARY(
    "relu", "x: T[B,...] grad; T in f32|bf16", [](const Tensor& x) { return x.relu(); },
    "T[B,...]");
ORDINARY("gelu", "x: f32[B,D] grad", [](const Tensor& x) { return at::gelu(x); }, "f32[B,D]");
ORDINARY(
    "cumsum", "x: f32[L,B] grad", [](const Tensor& x) { return x.cumsum(0).flatten(); },
    "f32[L*B]");
ORDINARY(
    "std", "x: f32[B,L] grad; L in 2..4096",
    [](const Tensor& x) { return x.std(at::IntArrayRef{1}); }, "f32[B]");
ORDINARY(
    "median", "x: f32[B,L] grad", [](const Tensor& x) { return x.median(1); }, "f32[B]; i64[B]");
ORDINARY(
    "cosine", "a: f32[B,D] grad; b: f32[B,D] grad",
    [](const Tensor& a, const Tensor& b) { return at::cosine_similarity(a, b); }, "f32[B]");
ORDINARY(
    "attention", "q: f32[B,L,D] grad; k: f32[B,S,D] grad; v: f32[B,S,D] grad",
    [](const Tensor& q, const Tensor& k, const Tensor& v) {
      return at::scaled_dot_product_attention(q, k, v);
    },
    "f32[B,L,D]");
ORDINARY(
    "embedding", "table: f32[V,D] grad; ids: i64[B,L] in 0..<V",
    [](const Tensor& table, const Tensor& ids) { return at::embedding(table, ids); }, "f32[B,L,D]");
ORDINARY(
    "upsample", "x: f32[B,C,H,W] grad",
    [](const Tensor& x) {
      return at::upsample_bilinear2d(x, {2 * x.size(2), 2 * x.size(3)}, false);
    },
    "f32[B,C,2*H,2*W]");
ORDINARY(
    "pad_sequence", "samples: list[f32[~L,D], B] grad",
    [](at::TensorList samples) { return at::pad_sequence(samples, true); }, "f32[B,max_L,D]");

}  // namespace
