// The reported fault: an IoU that multiplies the mask by the outputs without a look at their
// shapes.
#include <ATen/TensorOperators.h>

#include <shapefuzz/contracts.h>

namespace sf::segment {
namespace {

ScoreTensors unchecked_iou(const MaskTensors& masks, const Options& /*options*/) {
  const at::Tensor intersection = (masks.target * masks.pred).sum();
  return {.iou = intersection / (masks.target.sum() + masks.pred.sum() - intersection)};
}

/// Thresholded outputs of [B,1,H,W], and masks in the shapes that image loaders give them.
Supports loader_shapes() {
  using enum Channels;
  return {.tasks = {Task::binary},
          .preds = {{Form::one_hot, first}},
          .targets = {{Form::one_hot, first},
                      {Form::one_hot, last},
                      {Form::index, none},
                      {Form::rgb, wrapped},
                      {Form::rgb, last}},
          .label_dtypes = {f32},
          // A broadcast squares the batch or a side, and would run out of memory on larger ones.
          .max_batch = 8,
          .max_side = 224,
          .reductions = {Reduction::macro}};
}

SHAPEFUZZ_TARGET("segmentation/reported",
                 segmentation(unchecked_iou, loader_shapes()).only({"perfect_prediction"}));

}  // namespace
}  // namespace sf::segment
