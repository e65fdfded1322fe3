#include "properties/segmentation/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "properties/segmentation/checks.h"
#include "properties/segmentation/planes.h"

namespace sf::segment {
namespace {

void require(bool condition, std::string_view complaint) {
  if (!condition) throw std::invalid_argument(fmt::format("segmentation: {}", complaint));
}

void validate(const Supports& supports) {
  require(!supports.tasks.empty() && !supports.poolings.empty() && !supports.reductions.empty() &&
              !supports.absent.empty(),
          "tasks, poolings, reductions and absent each need an entry");
  require(supports.confusion || supports.iou || supports.dice || supports.other,
          "the target returns nothing; set confusion, iou, dice or other");
  require(
      std::ranges::all_of(supports.score_dtypes, is_floating) && is_floating(supports.precision),
      "score_dtypes and precision must be floating");
  require(std::ranges::count(supports.preds, Form::rgb, &Encoding::form) == 0,
          "only a target mask can be RGB");
  require(std::ranges::none_of(supports.targets, holds_scores, &Encoding::form),
          "a target mask must be index, one-hot or RGB");
  for (const Task task : supports.tasks) {
    require(!usable(supports.preds, task, supports).empty() &&
                !usable(supports.targets, task, supports).empty(),
            fmt::format("the task {} needs an encoding in preds and one in targets that suit it, "
                        "and a dtype for each",
                        name_of(task)));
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
  add("in_range", draw_any, with_ties(supports), in_range);
  add("perfect_prediction", draw_perfect, supports, perfect_prediction);
  if (supports.max_batch > 1) {
    add("batch_splitting", draw_split, for_splitting(target), batch_splitting, /*cost=*/2);
  }
  add("pixel_order", draw_reordered, supports, scores_alike, /*cost=*/2);
  add("class_renaming", draw_renamed, for_renaming(supports), scores_alike, /*cost=*/2);
  if (supports.layouts || supports.preds.size() > 1 || supports.targets.size() > 1) {
    add("layout_independent", draw_rearranged, supports, scores_alike, /*cost=*/2);
  }
  add("inputs_unchanged", draw_any, with_ties(supports), inputs_unchanged);
  if (supports.checks_shapes || supports.checks_labels) {
    add("refuses_invalid", draw_invalid_masks, supports, refuses_invalid);
  }
  return contract;
}

}  // namespace sf
