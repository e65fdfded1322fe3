#include <ATen/TensorOperators.h>
#include <ATen/ops/bincount.h>
#include <ATen/ops/max_pool2d_with_indices.h>
#include <fmt/format.h>

#include <shapefuzz/aten.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/fused/segmentation.h>

#include "bench/kernels/compiled.h"
#include "bench/kernels/workload.h"
#include "fuzz/corpus/typed.h"
#include "properties/segmentation/generator.h"
#include "properties/segmentation/reference.h"
#include "targets/segmentation/aten.h"

namespace sf::segment {
namespace {

constexpr int64_t classes = 19;

/// Street scenes. The prediction is unrelated to the target, which is the worst for a histogram.
struct Scenes {
  Encoding pred;
  int64_t batch = 8;
  int64_t height = 512;
  int64_t width = 512;
};

struct Inputs {
  at::Tensor pred;
  at::Tensor target;
  Channels channels;
};

Masks make_masks(const Scenes& scenes) {
  constexpr auto draws = R"({{"pred_encoding": "{}", "B": {}, "C": {}, "H": {}, "W": {},
      "target": {{"fill": "runs", "seed": 14}}, "pred": {{"fill": "uniform", "seed": 1}}}})";
  return runner::typed_input(
      [](Source& src) { return draw_masks(src, aten::supports()); },
      fmt::format(draws, name_of(scenes.pred), scenes.batch, classes, scenes.height, scenes.width));
}

at::Tensor count_fused(const Inputs& inputs) {
  fused::ConfusionOptions options{.classes = classes};
  if (inputs.channels != Channels::none) {
    const bool is_first = inputs.channels == Channels::first;
    options.pred = {fused::MaskForm::logits,
                    is_first ? fused::ChannelAxis::first : fused::ChannelAxis::last};
  }
  // The rivals check no label either. A bad one would be missing from the matrix.
  return fused::Confusion(inputs.pred, inputs.target, options).matrix().unchecked().result;
}

at::Tensor matrix_of(const at::Tensor& cells) {
  return at::bincount(cells.flatten(), {}, classes * classes).view({classes, classes});
}

at::Tensor count_usual(const Inputs& inputs) {
  const at::Tensor guesses =
      inputs.channels == Channels::none
          ? inputs.pred
          : std::get<1>(inputs.pred.max(inputs.channels == Channels::first ? 1 : -1));
  return matrix_of((inputs.target * classes) + guesses);
}

/// On the CPU `max` is scalar code, but a pooling is vectorised across what it takes for channels.
at::Tensor fastest_argmax(const Inputs& inputs) {
  const at::Tensor& scores = inputs.pred;
  const bool is_first = inputs.channels == Channels::first;
  if (!is_first || !scores.is_cpu()) return std::get<1>(scores.max(is_first ? 1 : -1));
  const at::Tensor pixels_as_channels = scores.flatten(2).unsqueeze(1).permute({0, 3, 1, 2});
  return std::get<1>(at::max_pool2d_with_indices(pixels_as_channels, {1, classes}))
      .view(inputs.target.sizes());
}

/// With one temporary for the cells, and narrow ones for `bincount`, which reads them three times.
at::Tensor count_best(const Inputs& inputs) {
  const at::Tensor guesses =
      inputs.channels == Channels::none ? inputs.pred : fastest_argmax(inputs);
  return matrix_of(guesses.to(at::kShort).add_(inputs.target.to(at::kShort), classes));
}

bench::Implementations prepare(const Scenes& scenes) {
  const Masks masks = make_masks(scenes);
  const Array want = reference_scores(masks).confusion;
  const Inputs inputs{Staging().tensor(masks.pred), Staging().tensor(masks.target),
                      scenes.pred.channels};
  const auto judge = [=](const at::Tensor& got) { expect_equal("confusion", to_array(got), want); };
  const auto entry = [&](at::Tensor (*count)(const Inputs&)) -> bench::Entry {
    return {[=] { judge(count(inputs)); }, [=] { count(inputs); }};
  };
  c10::IValue class_axis;
  if (inputs.channels != Channels::none) class_axis = inputs.channels == Channels::first ? 1 : -1;
  return {.bytes = static_cast<int64_t>(inputs.pred.nbytes() + inputs.target.nbytes()),
          .fused = entry(count_fused),
          .usual = entry(count_usual),
          .best = entry(count_best),
          .compiled =
              bench::compiled_entry("confusion", {inputs.pred, inputs.target, classes, class_axis},
                                    [=](const auto& got) { judge(got.at(0)); })};
}

bench::Workload logits(const char* name, Channels channels, const char* best, bench::Goals on_cpu) {
  return {.name = name,
          .usual = "max + bincount",
          .best = best,
          .on_cpu = on_cpu,
          .on_gpu = {.bandwidth = 0.8},
          .prepare = [=] { return prepare({{Form::logits, channels}}); }};
}

bench::Sweep by_width(const char* name, Encoding pred, int64_t height) {
  return {name, 512, [=](int64_t width) { return prepare({pred, 1, height, width}).fused; }};
}

const bool is_added = bench::add(
    {.workloads = {logits("segmentation/logits_8x19x512x512", Channels::first,
                          "max_pool2d + 16-bit bincount", {.usual = 15, .bandwidth = 0.6}),
                   logits("segmentation/logits_8x512x512x19", Channels::last,
                          "max + 16-bit bincount", {.reading = 0.85}),
                   {"segmentation/labels_8x512x512",
                    "bincount",
                    "16-bit bincount",
                    {},
                    {},
                    [] { return prepare({}); }}},
     .sweeps = {by_width("segmentation/width_channels_first", {Form::logits, Channels::first}, 8),
                by_width("segmentation/width_channels_last", {Form::logits, Channels::last}, 8),
                by_width("segmentation/width_labels", {}, 64)}});

}  // namespace
}  // namespace sf::segment
