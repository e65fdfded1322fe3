// Binds a segmentation metric of tensors to the contract.
#include <stdexcept>

#include <shapefuzz/aten.h>
#include <shapefuzz/contracts.h>

#include "properties/segmentation/contract.h"

namespace sf::segment {
namespace {

MaskTensors stage(const Masks& masks, Staging& staging) {
  return {staging.tensor(masks.pred), staging.tensor(masks.target),
          staging.tensor(masks.options.palette)};
}

Scores finish(const ScoreTensors& scores, const Staging& staging) {
  staging.write_back();
  return {to_array(scores.confusion), to_array(scores.iou), to_array(scores.dice),
          to_array(scores.other)};
}

Target bind_metric(const Metric& metric, const Supports& supports, const RunningMetric& running) {
  Target target{.supports = supports};
  target.score = [=](const Masks& masks) {
    Staging staging;
    return finish(metric(stage(masks, staging), masks.options), staging);
  };
  if (!running) return target;
  target.accumulate = [=](const std::vector<Masks>& parts) {
    Staging staging;
    std::vector<MaskTensors> updates;
    updates.reserve(parts.size());
    for (const Masks& part : parts) updates.push_back(stage(part, staging));
    return finish(running(updates, parts.front().options), staging);
  };
  return target;
}

/// A plain metric is told only the number of classes, so it can follow only one convention.
void expect_one_convention(const Supports& supports) {
  const auto refuse_if = [](bool is_declared, const std::string& what) {
    if (!is_declared) return;
    throw std::invalid_argument(
        "segmentation: a function of (pred, target, classes) cannot declare " + what +
        "; take (segment::MaskTensors, segment::Options)");
  };
  refuse_if(supports.tasks.size() > 1, "several tasks");
  refuse_if(supports.poolings.size() > 1, "several poolings");
  refuse_if(supports.reductions.size() > 1, "several reductions");
  refuse_if(supports.absent.size() > 1, "several rules for absent classes");
  refuse_if(supports.ignore_index != IgnoreIndex::none, "ignore_index");
  refuse_if(supports.thresholds, "thresholds");
  refuse_if(supports.reads_encodings, "reads_encodings");
  refuse_if(supports.confusion + supports.dice + supports.other > 1, "several results");
}

}  // namespace
}  // namespace sf::segment

namespace sf {

Contract segmentation(const segment::Metric& metric, const segment::Supports& supports,
                      const segment::RunningMetric& running) {
  return segmentation(segment::bind_metric(metric, supports, running));
}

Contract segmentation(const segment::PlainMetric& metric, const segment::Supports& supports) {
  using namespace segment;
  expect_one_convention(supports);
  at::Tensor ScoreTensors::* result = &ScoreTensors::iou;
  if (supports.confusion) result = &ScoreTensors::confusion;
  if (supports.dice) result = &ScoreTensors::dice;
  if (supports.other) result = &ScoreTensors::other;
  Supports one_result = supports;
  one_result.iou = supports.iou && result == &ScoreTensors::iou;
  const auto score = [=](const MaskTensors& masks, const Options& options) {
    ScoreTensors scores;
    scores.*result = metric(masks.pred, masks.target, options.classes);
    return scores;
  };
  return segmentation(score, one_result);
}

}  // namespace sf
