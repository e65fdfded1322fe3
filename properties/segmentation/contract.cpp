#include "properties/segmentation/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include <shapefuzz/device.h>

#include "properties/segmentation/laws.h"
#include "properties/segmentation/reference.h"

namespace sf::segment {
namespace {

bool may_be_nan(const Masks& masks) {
  const Options& options = masks.options;
  return options.absent == Absent::nan || options.absent == Absent::nan_unless_in_target ||
         options.reduction == Reduction::weighted || masks.pred.size(0) == 0;
}

void expect_each_pixel_once(const Array& confusion, const Masks& masks) {
  const int64_t pixels = std::ranges::count_if(target_labels(masks).values, [&](double label) {
    return static_cast<int64_t>(label) != masks.options.ignore_index;
  });
  double total = 0;
  for (const double count : confusion.reals()) {
    if (count < 0) fail("confusion", fmt::format("got a count of {}", count));
    total += count;
  }
  const auto want = static_cast<double>(pixels);
  if (!(std::abs(total - want) <= rounding_of_counts(confusion.dtype(), want) * want)) {
    fail("confusion", fmt::format("got {} counts in all, want {}", total, pixels));
  }
}

/// One result of every part: added up, or else joined along the batch axis.
Array combined(const std::vector<Scores>& parts, Array Scores::* member, const Shape& shape,
               bool add) {
  std::vector<double> all(add ? numel(shape) : 0);
  for (const Scores& part : parts) {
    const std::vector<double> values = (part.*member).reals();
    if (add) {
      std::ranges::transform(all, values, all.begin(), std::plus());
    } else {
      all.insert(all.end(), values.begin(), values.end());
    }
  }
  return Array::from_reals((parts[0].*member).dtype(), shape, all);
}

/// Back in the original order of the classes, which lie along `axis`.
Array restored(const Array& renamed, int64_t axis, const std::vector<int64_t>& renaming) {
  Array original(renamed.dtype(), renamed.shape());
  for (int64_t label = 0; label < std::ssize(renaming); ++label) {
    original.select(axis, label).assign(renamed.select(axis, renaming[label]));
  }
  return original;
}

void restore_classes(Scores& scores, const Variant& variant, const Supports& supports) {
  const Options& options = variant.original.options;
  const auto restore = [&](Array& array, int64_t axis) {
    array = restored(array, axis, variant.renaming);
  };
  if (supports.confusion && options.task == Task::multiclass) {
    restore(scores.confusion, -1);
    restore(scores.confusion, -2);
  } else if (supports.confusion) {
    restore(scores.confusion, -3);
  }
  if (options.reduction != Reduction::none) return;
  std::vector<int64_t> renaming = variant.renaming;
  if (!options.background) {
    renaming.erase(renaming.begin());
    for (int64_t& position : renaming) --position;
  }
  for (const Ratio& ratio : ratios_of(supports)) {
    scores.*ratio.member = restored(scores.*ratio.member, -1, renaming);
  }
}

void matches_reference(const Masks& masks, const Target& target) {
  expect_reference(score(masks, target), masks, target.supports);
}

/// Scores lie in 0..1, and the confusion matrix counts each pixel once.
void in_range(const Masks& masks, const Target& target) {
  const Scores scores = score(masks, target);
  if (target.supports.confusion) expect_each_pixel_once(scores.confusion, masks);
  for (const auto& [label, member] : ratios_of(target.supports)) {
    const Tolerance tolerance = tolerance_of(scores.*member, masks, target.supports);
    const double most = 1 + tolerance.relative + tolerance.absolute;
    for (const double value : (scores.*member).reals()) {
      if (value == target.supports.nan_as && may_be_nan(masks)) continue;
      if (std::isnan(value) ? !may_be_nan(masks) : value < 0 || value > most) {
        fail(label, fmt::format("got {}, want a score in 0..1", value));
      }
    }
  }
}

/// It scores 1, but for what the target's convention gives an absent class.
void perfect_prediction(const Masks& masks, const Target& target) {
  Scores want = reference_scores(masks, target.supports);
  // Every overlap score agrees with IoU on a perfect prediction.
  want.other = want.iou;
  expect_scores(score(masks, target), want, masks, target.supports);
}

/// The changed masks score as the original ones, class for class.
void scores_alike(const Variant& variant, const Target& target) {
  const Scores want = score(variant.original, target);
  Scores got = score(variant.changed, target);
  if (!variant.renaming.empty()) restore_classes(got, variant, target.supports);
  expect_scores(got, want, variant.original, target.supports);
}

void matches_cpu(const Masks& masks, const Target& target) {
  const Scores want = on_cpu([&] { return score(masks, target); });
  const Scores got = score(masks, target);
  try {
    expect_scores(got, want, masks, target.supports);
  } catch (const Mismatch&) {
    // Each device may round a score beside the threshold its own way.
    if (cuts_for(masks, target.supports).size() == 1) throw;
    expect_reference(got, masks, target.supports);
    expect_reference(want, masks, target.supports);
  }
}

void inputs_unchanged(const Masks& masks, const Target& target) {
  const Masks before = clone(masks);
  target.score(masks);
  expect_unchanged("pred", masks.pred, before.pred);
  expect_unchanged("target", masks.target, before.target);
  if (masks.options.palette.defined()) {
    expect_unchanged("palette", masks.options.palette, before.options.palette);
  }
}

void refuses_invalid(const InvalidMasks& invalid, const Target& target) {
  Scores scores;
  const auto call = [&] { scores = target.score(clone(invalid.masks)); };
  if (!invalid.meant) {
    expect_refusal("refusal", invalid.flaw, call);
    return;
  }
  if (refuses(call)) return;
  try {
    expect_shapes(scores, *invalid.meant, target.supports);
    expect_reference(scores, *invalid.meant, target.supports);
  } catch (const Mismatch& wrong) {
    fail("refusal", fmt::format("accepted {}, and its {} is wrong: {}", invalid.flaw, wrong.label,
                                wrong.message));
  }
}

/// Leaves the poolings in which the results for parts of a batch say what the whole must give.
Supports for_splitting(const Target& target) {
  Supports supports = target.supports;
  if (!target.accumulate && !supports.confusion) {
    std::erase_if(supports.poolings, [](Pooling each) { return each != Pooling::per_sample; });
  }
  return supports;
}

Supports for_renaming(Supports supports) {
  std::erase(supports.tasks, Task::binary);
  return supports;
}

/// For the properties that hold whichever class wins a tie.
Supports with_ties(Supports supports) {
  supports.ties = Ties::first;
  return supports;
}

Masks draw_any(Source& src, const Supports& supports) { return draw_masks(src, supports); }

Masks draw_perfect(Source& src, const Supports& supports) {
  return draw_masks(src, supports, {.perfect = true});
}

}  // namespace

void batch_splitting(const Split& split, const Target& target) {
  const Supports& supports = target.supports;
  const Pooling pooling = split.whole.options.pooling;
  const Scores whole = score(split.whole, target);
  if (target.accumulate) {
    std::vector<Masks> updates(split.parts.size());
    std::ranges::transform(split.parts, updates.begin(), clone);
    const Scores accumulated = target.accumulate(updates);
    expect_shapes(accumulated, split.whole, supports);
    expect_scores(accumulated, whole, split.whole, supports);
  }
  if (!supports.confusion && pooling != Pooling::per_sample) return;

  std::vector<Scores> parts;
  parts.reserve(split.parts.size());
  for (const Masks& part : split.parts) parts.push_back(score(part, target));
  if (supports.confusion) {
    expect_counts(combined(parts, &Scores::confusion, whole.confusion.shape(),
                           /*add=*/pooling == Pooling::batch),
                  whole.confusion);
  }
  if (pooling != Pooling::per_sample) return;
  for (const auto& [label, member] : ratios_of(supports)) {
    const Array& want = whole.*member;
    expect_close(label, combined(parts, member, want.shape(), /*add=*/false), want,
                 tolerance_of(want, split.whole, supports));
  }
}

}  // namespace sf::segment

namespace sf {

Contract segmentation(const segment::Target& target) {
  using namespace segment;
  const Supports& supports = target.supports;
  validate(supports);
  Contract contract;
  const auto add = [&](const char* name, auto draw, const Supports& drawn, auto check,
                       int64_t cost = 1) {
    if (drawn.tasks.empty() || drawn.poolings.empty()) return;
    contract.add(name, [=](Source& src) { return draw(src, drawn); }, check, target, cost);
  };
  if (supports.confusion || supports.iou || supports.dice) {
    add("matches_reference", draw_any, supports, matches_reference);
  }
  contract.add_on_device(
      "matches_cpu", [=](Source& src) { return draw_masks(src, supports); }, matches_cpu, target);
  const auto kind = static_cast<size_t>(supports.other_is);
  add("in_range", draw_any, with_ties(supports),
      std::array{in_range, distance_in_range, loss_in_range}.at(kind));
  add("perfect_prediction", draw_perfect, supports,
      std::array{perfect_prediction, perfect_distance, right_beats_wrong}.at(kind));
  if (supports.max_batch > 1) {
    add("batch_splitting", draw_split, for_splitting(target), batch_splitting, /*cost=*/2);
  }
  if (supports.other_is == Kind::distance) {
    add("mirroring", draw_mirrored, supports, scores_alike, /*cost=*/2);
  } else {
    add("pixel_order", draw_reordered, supports, scores_alike, /*cost=*/2);
  }
  add("class_renaming", draw_renamed, for_renaming(supports), scores_alike, /*cost=*/2);
  if (supports.layouts || supports.preds.size() > 1 || supports.targets.size() > 1) {
    add("layout_independent", draw_rearranged, supports, scores_alike, /*cost=*/2);
  }
  add("ignored_pixels", draw_repredicted, for_ignoring(supports), scores_alike, /*cost=*/2);
  // What lies beyond an image's edge may rightly differ from what is ignored, to a distance.
  if (supports.other_is != Kind::distance) {
    add("ignored_padding", draw_widened, for_ignoring(supports), scores_alike, /*cost=*/2);
  }
  if (target.gradient && std::ranges::all_of(supports.preds, holds_scores, &Encoding::form)) {
    add("gradient", draw_any, supports, loss_gradient, /*cost=*/2);
  }
  add("inputs_unchanged", draw_any, with_ties(supports), inputs_unchanged);
  if (supports.checks_shapes || supports.checks_labels) {
    add("refuses_invalid", draw_invalid_masks, supports, refuses_invalid);
  }
  return contract;
}

}  // namespace sf
