#include "targets/segmentation/bind.h"

#include <shapefuzz/aten.h>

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

}  // namespace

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

}  // namespace sf::segment
