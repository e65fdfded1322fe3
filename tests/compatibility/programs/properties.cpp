// Frozen: a user's test program. Add to it, but change no line; the files in format1/ come from it.
#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>

#include <array>
#include <cstdlib>
#include <limits>
#include <vector>

#include <shapefuzz/shapefuzz.h>

namespace frozen {

using Tensors = std::vector<at::Tensor>;

struct Drawn {
  std::vector<int64_t> integers;
  double real = 0;
  std::vector<sf::Array> arrays;
};

Drawn draw_every_kind(sf::Source& source) {
  using Limits = std::numeric_limits<int64_t>;
  Drawn drawn;
  drawn.integers = source.permutation("order", source.dim("N", 1, 8));
  drawn.integers.push_back(source.integer("integer", Limits::min(), Limits::max()));
  drawn.integers.push_back(source.flag("flag") ? 1 : 0);
  drawn.integers.push_back(static_cast<int64_t>(source.choice("side", {"right", "left"})));
  const auto extra =
      source.option("extra", [](sf::Source& part) { return part.integer("", 0, 9); });
  drawn.integers.push_back(extra.value_or(-1));
  drawn.real = source.group("group", [](sf::Source& part) { return part.real("real", -1e9, 1e9); });
  drawn.arrays = source.list("arrays", 1, 128, [&](sf::Source& part) {
    drawn.integers.push_back(part.earlier("parent"));
    const sf::DType dtype =
        part.pick("dtype", std::vector{sf::f32, sf::f64, sf::f16, sf::bf16, sf::i64, sf::i32,
                                       sf::i16, sf::i8, sf::u8, sf::boolean});
    const sf::Values values = std::array{
        sf::Values::moderate(), sf::Values::any(), sf::Values::finite(),
        sf::Values::between(0, 1)}[part.choice("range", {"moderate", "any", "finite", "unit"})];
    const sf::Shape shape = part.shape("shape", 0, 4, 0, 64);
    const sf::Layout layout = part.layout("layout", std::ssize(shape), sf::Overlap::yes);
    return part.array("values", dtype, shape, values, layout);
  });
  drawn.integers.push_back(source.index("chosen", "arrays", std::ssize(drawn.arrays)));
  source.note("elements", drawn.arrays[0].numel());
  return drawn;
}

void describe(const Drawn& drawn, sf::Description& description) {
  description.text("integers", sf::to_string(drawn.integers));
  description.scalar("real", drawn.real);
  for (size_t index = 0; index < drawn.arrays.size(); ++index)
    description.array("arrays[" + std::to_string(index) + "]", drawn.arrays[index]);
}

void survives_libtorch(const Drawn& drawn) {
  for (const sf::Array& array : drawn.arrays)
    sf::expect_equal("round_trip", sf::to_array(sf::to_tensor(array)), array);
}

SHAPEFUZZ_TARGET("frozen/right", {{sf::property("draws", draw_every_kind, survives_libtorch)}});

SHAPEFUZZ_PROPERTY("frozen/right/signature",
                   "x: T[...,D] grad; w: T[...,2*D] contiguous; T in f32|f64; D in 1..64; "
                   "samples: list[i64|u8[3,~L], N] in 0..<D; k: int in 1..8; where k <= N; "
                   "z: f32[D] in any",
                   [](const at::Tensor& x, const at::Tensor& w, const Tensors& samples, int64_t k,
                      const at::Tensor& z) {
                     sf::assume(x.numel() > 0);
                     sf::expect_finite(x);
                     sf::expect_shape(z, {x.size(-1)});
                     sf::expect_equal(z, z.clone());
                     sf::expect_close(w, w.clone(), sf::Tolerance{.relative = 0, .absolute = 0});
                     return k <= std::ssize(samples) && w.is_contiguous();
                   });

SHAPEFUZZ_PROPERTY(
    "frozen/right/checks", "x: f32[B,C] grad", [](const at::Tensor& x) { return x.tanh(); },
    sf::matches([](const at::Tensor& x) { return -(-x).tanh(); }), sf::batch_independent("B"),
    sf::layout_independent(), sf::device_independent(), sf::close_to_float64(),
    sf::gradients_match(), sf::inputs_unchanged(), sf::finite(), sf::repeatable(),
    sf::returns("f32[B,C]"));

at::Tensor errors(const at::Tensor& prediction, const at::Tensor& target) {
  return (prediction - target).square().mean(-1);
}

SHAPEFUZZ_PROPERTY("frozen/wrong/mismatch", "prediction: f32[B,1]; target: f32[B]", errors,
                   sf::batch_independent("B"));

SHAPEFUZZ_PROPERTY("frozen/wrong/exception", "samples: list[f32[~L], N]",
                   [](const Tensors& samples) { return at::stack(samples); });

SHAPEFUZZ_PROPERTY(
    "frozen/wrong/crash", [](sf::Source& source) { return source.dim("L", 1, 4096); },
    [](int64_t length) {
      if (length > 40) std::abort();
    });

}  // namespace frozen
