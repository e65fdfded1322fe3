#include <fmt/format.h>

#include <shapefuzz/aten.h>

#include "bench/kernels/checked.h"
#include "fuzz/store/typed.h"
#include "properties/segmentation/compare.h"
#include "properties/segmentation/generator.h"
#include "targets/segmentation/aten.h"

namespace sf::segment {
namespace {

/// Eight street scenes of 19 classes.
Masks make_masks(const char* pred_encoding) {
  constexpr auto draws = R"({{"pred_encoding": "{}", "B": 8, "C": 19, "H": 512, "W": 512,
      "target": {{"fill": "runs", "seed": 14}}, "pred": {{"fill": "uniform", "seed": 1}}}})";
  return store::typed_input([](Source& src) { return draw_masks(src, aten::supports()); },
                            fmt::format(draws, pred_encoding));
}

void segmentation_aten(benchmark::State& state, const char* pred_encoding) {
  const Masks masks = make_masks(pred_encoding);
  Staging staging;
  const MaskTensors tensors{.pred = staging.tensor(masks.pred),
                            .target = staging.tensor(masks.target)};
  const auto work = [&] { return aten::score(tensors, masks.options); };
  const auto check = [&] {
    const ScoreTensors got = work();
    expect_reference({.confusion = to_array(got.confusion),
                      .iou = to_array(got.iou),
                      .dice = to_array(got.dice)},
                     masks, aten::supports());
  };
  bench::check_then_time(state, check, work);
}

BENCHMARK_CAPTURE(segmentation_aten, logits_first, "logits_first")
    ->Name("segmentation/aten/logits_8x19x512x512");
BENCHMARK_CAPTURE(segmentation_aten, logits_last, "logits_last")
    ->Name("segmentation/aten/logits_8x512x512x19");
BENCHMARK_CAPTURE(segmentation_aten, labels, "index")->Name("segmentation/aten/labels_8x512x512");

}  // namespace
}  // namespace sf::segment
