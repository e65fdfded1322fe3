// What a target cannot declare.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "properties/segmentation/generator.h"

namespace sf::segment {
namespace {

void require(bool condition, std::string_view complaint) {
  if (!condition) throw std::invalid_argument(fmt::format("segmentation: {}", complaint));
}

}  // namespace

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
  require(supports.other_is == Kind::overlap ||
              (supports.other && !supports.confusion && !supports.iou && !supports.dice),
          "a distance or a loss must be the only result");
  for (const Task task : supports.tasks) {
    require(task == Task::binary || (supports.min_classes <= supports.max_classes &&
                                     supports.max_classes >= (supports.background ? 1 : 2)),
            "max_classes must be at least min_classes, and leave a class to score");
    require(
        task == Task::multiclass || (supports.always_ignores != 0 && supports.always_ignores != 1),
        fmt::format("in the task {}, 0 and 1 are the labels and cannot be ignored", name_of(task)));
    require(!usable(supports.preds, task, supports).empty() &&
                !usable(supports.targets, task, supports).empty(),
            fmt::format("the task {} needs an encoding in preds and one in targets that suit it, "
                        "and a dtype for each",
                        name_of(task)));
  }
}

}  // namespace sf::segment
