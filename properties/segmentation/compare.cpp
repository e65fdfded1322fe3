#include "properties/segmentation/compare.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "properties/segmentation/labels.h"
#include "properties/segmentation/reference.h"

namespace sf::segment {
namespace {

/// A score may have been rounded to a mask's own dtype, and then be returned in a wider one. Its
/// digits show that, unless it is a mean of such scores.
DType coarsest_dtype(const Array& ratio, const Masks& masks, bool is_mean) {
  DType found = ratio.dtype();
  for (const DType dtype : {masks.pred.dtype(), masks.target.dtype()}) {
    const auto fits = [&](double value) {
      return std::isnan(value) || round_to(dtype, value) == value;
    };
    if (epsilon_of(dtype) > epsilon_of(found) &&
        (is_mean || std::ranges::all_of(ratio.reals(), fits)))
      found = dtype;
  }
  return found;
}

}  // namespace

std::vector<Ratio> ratios_of(const Supports& supports) {
  std::vector<Ratio> ratios;
  if (supports.iou) ratios.push_back({"iou", &Scores::iou});
  if (supports.dice) ratios.push_back({"dice", &Scores::dice});
  if (supports.other) ratios.push_back({"other", &Scores::other});
  return ratios;
}

Masks clone(const Masks& masks) {
  Masks copy{masks.pred.clone(), masks.target.clone(), masks.options};
  copy.options.palette = masks.options.palette.clone();
  return copy;
}

void expect_shapes(const Scores& scores, const Masks& masks, const Supports& supports) {
  const int64_t batch = masks.pred.size(0);
  if (supports.confusion) {
    expect_shape("confusion", scores.confusion, confusion_shape(masks.options, batch));
  }
  for (const auto& [label, member] : ratios_of(supports)) {
    expect_shape(label, scores.*member, score_shape(masks.options, batch));
  }
}

Scores score(const Masks& masks, const Target& target) {
  Scores scores = target.score(clone(masks));
  expect_shapes(scores, masks, target.supports);
  return scores;
}

Tolerance tolerance_of(const Array& ratio, const Masks& masks, const Supports& supports) {
  const Options& options = masks.options;
  int64_t terms = 0;
  if (options.reduction != Reduction::none) terms += options.classes;
  if (options.pooling == Pooling::sample_mean) terms += masks.pred.size(0);
  const double working = epsilon_of(supports.precision);
  const DType rounded_to = coarsest_dtype(ratio, masks, /*is_mean=*/terms > 0);
  const double returned = epsilon_of(rounded_to);
  // No term is negative, so nothing cancels and the error is relative, down to the subnormals.
  return {.relative = (4 * std::max(working, returned)) + (static_cast<double>(terms) * working),
          .absolute = supports.smoothing + (returned * tiny_of(rounded_to))};
}

void expect_scores(const Scores& got, const Scores& want, const Masks& masks,
                   const Supports& supports) {
  if (supports.confusion && want.confusion.defined()) {
    expect_equal("confusion", got.confusion, want.confusion);
  }
  for (const auto& [label, member] : ratios_of(supports)) {
    if (!(want.*member).defined()) continue;
    expect_close(label, got.*member, want.*member, tolerance_of(got.*member, masks, supports));
  }
}

void expect_reference(const Scores& got, const Masks& masks, const Supports& supports) {
  std::optional<Mismatch> at_exact_cut;
  for (const double cut : cuts_for(masks, supports)) {
    try {
      expect_scores(got, reference_scores_at(masks, cut), masks, supports);
      return;
    } catch (const Mismatch& mismatch) {
      if (!at_exact_cut) at_exact_cut = mismatch;
    }
  }
  fail(at_exact_cut->label, at_exact_cut->message);
}

}  // namespace sf::segment
