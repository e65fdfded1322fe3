#include <shapefuzz/kernel/overlap.h>

#include "targets/kernel/refuse.h"
#include "targets/kernel/threads.h"
#include "targets/segmentation/kernel/ratios.h"

namespace sf::kernel {
namespace {

constexpr std::string_view call = "overlap";

}  // namespace

std::vector<int64_t> overlap_shape(const View& matrix, const ConfusionOptions& counted,
                                   const OverlapOptions& options) {
  if (options.sample_mean && !counted.per_sample) {
    refuse(call, "sample_mean needs a matrix for each sample; count with per_sample");
  }
  require_confusion_matrix(matrix, counted);
  std::vector<int64_t> shape;
  if (counted.per_sample && !options.sample_mean) shape.push_back(matrix.sizes[0]);
  if (options.reduction == ClassReduction::none) shape.push_back(counted.classes);
  return shape;
}

void overlap(const ConfusionCounts<View>& counts, const ConfusionOptions& counted,
             const OverlapOptions& options, const OverlapScores<View>& scores, const Queue& queue) {
  const std::vector<int64_t> shape = overlap_shape(counts.matrix, counted, options);
  require_output(call, "bad_labels", counts.bad_labels, Type::i64, std::vector<int64_t>{2});
  require_output(call, "iou", scores.iou, Type::f64, shape);
  require_output(call, "dice", scores.dice, Type::f64, shape);
  const OverlapJob job{.counts = static_cast<const int64_t*>(counts.matrix.data),
                       .bad_labels = static_cast<const int64_t*>(counts.bad_labels.data),
                       .classes = counted.classes,
                       .multilabel = counted.multilabel,
                       .options = options,
                       .samples = options.sample_mean ? counts.matrix.sizes[0] : 1,
                       .scores = product(shape),
                       .iou = static_cast<double*>(scores.iou.data),
                       .dice = static_cast<double*>(scores.dice.data)};
  if (job.scores > 0) (queue.is_cuda ? overlap_on_cuda : overlap_on_cpu)(job, queue);
}

void overlap_on_cpu(const OverlapJob& job, const Queue& queue) {
  const int64_t tallies = job.options.reduction == ClassReduction::none ? 1 : job.classes;
  const int64_t cells = job.multilabel ? 4 : 2 * job.classes;
  const int64_t cost = job.samples * tallies * cells * size_of(Type::i64);
  for_each_part(queue, job.scores, cost, [&](const Part& part) {
    for (int64_t score = part.begin; score < part.end; ++score) {
      ratios::Mean mean;
      for (int64_t nth = 0; nth < job.samples; ++nth) {
        mean.add(ratios::sample_term(job, score, nth, ratios::OneThread()));
      }
      ratios::write_score(job, score, mean);
    }
  });
}

}  // namespace sf::kernel
