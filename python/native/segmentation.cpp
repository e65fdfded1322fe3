#include <algorithm>
#include <array>

#include "properties/segmentation/contract.h"
#include "python/native/arrays.h"

namespace sf::python {
namespace segmentation_binding {

using namespace segment;

std::vector<Encoding> encodings_of(const char* keyword, const py::handle& spellings) {
  std::vector<Encoding> all = {{Form::index, Channels::none}};
  for (const Form form :
       {Form::index, Form::one_hot, Form::probabilities, Form::logits, Form::rgb}) {
    for (const Channels channels : {Channels::first, Channels::last, Channels::wrapped})
      all.push_back({form, channels});
  }
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Encoding encoding : all) names.emplace_back(name_of(encoding));
  std::vector<Encoding> chosen;
  for (const py::handle spelling : spellings)
    chosen.push_back(all[position_of(keyword, spelling, names)]);
  return chosen;
}

template <class Enum>
std::vector<Enum> all_named(const char* keyword, const py::dict& options, Enum last) {
  std::vector<Enum> all;
  for (const py::handle name : options[keyword]) all.push_back(named(keyword, name, last));
  return all;
}

/// Where each of the user's results goes. The last three are kinds of `other`.
std::vector<size_t> results_of(const py::dict& options) {
  std::vector<size_t> results;
  for (const py::handle name : options["score"]) {
    results.push_back(
        position_of("score", name, {"confusion", "iou", "dice", "other", "distance", "loss"}));
  }
  return results;
}

constexpr size_t other_result = 3;

Supports supports_of(const py::dict& options, const std::vector<size_t>& results) {
  const auto is_set = [&](const char* name) { return options[name].cast<bool>(); };
  const auto returns = [&](size_t result) { return std::ranges::count(results, result) > 0; };
  const size_t last = results.empty() ? 0 : std::ranges::max(results);
  return {.tasks = all_named("task", options, Task::multilabel),
          .preds = encodings_of("pred", options["pred"]),
          .targets = encodings_of("labels", options["labels"]),
          .label_dtypes = dtypes_of(options["dtypes"]),
          .score_dtypes = dtypes_of(options["score_dtypes"]),
          .layouts = is_set("layouts"),
          .volumes = is_set("volumes"),
          .empty_batch = is_set("empty_batch"),
          .extreme_logits = is_set("extreme_logits"),
          .max_classes = options["max_classes"].cast<int64_t>(),
          .max_batch = options["max_batch"].cast<int64_t>(),
          .max_side = options["max_side"].cast<int64_t>(),
          .ignore_index = static_cast<IgnoreIndex>(position_of(
              "ignore_index", options["ignore_index"], {"none", "outside_classes", "any"})),
          .thresholds = is_set("thresholds"),
          .inclusive_threshold = is_set("inclusive_threshold"),
          .ties = static_cast<Ties>(position_of("ties", options["ties"], {"first", "any"})),
          .poolings = all_named("pooling", options, Pooling::sample_mean),
          .reductions = all_named("reduction", options, Reduction::weighted),
          .absent = all_named("absent", options, Absent::nan_unless_in_target),
          .precision = dtype_of(options["precision"]),
          .smoothing = options["smoothing"].cast<double>(),
          .confusion = returns(0),
          .iou = returns(1),
          .dice = returns(2),
          .other = last >= other_result,
          .checks_shapes = is_set("checks_shapes"),
          .checks_labels = is_set("checks_labels"),
          .reads_encodings = is_set("reads_encodings"),
          .other_is = static_cast<Kind>(std::max(last, other_result) - other_result),
          .min_classes = options["min_classes"].cast<int64_t>(),
          .always_ignores = options["always_ignores"].cast<std::optional<int64_t>>(),
          .background = is_set("background"),
          .nan_as = options["nan_as"].cast<std::optional<double>>(),
          .infers_classes = is_set("infers_classes")};
}

py::dict case_of(const Options& options) {
  using namespace py::literals;
  return py::dict("num_classes"_a = options.classes, "ignore_index"_a = options.ignore_index,
                  "threshold"_a = options.threshold, "palette"_a = to_python(options.palette),
                  "task"_a = name_of(options.task), "pred_encoding"_a = name_of(options.pred),
                  "target_encoding"_a = name_of(options.target),
                  "pooling"_a = name_of(options.pooling),
                  "reduction"_a = name_of(options.reduction), "absent"_a = name_of(options.absent));
}

Contract contract_of(const py::object& executor, const py::dict& options) {
  const std::vector<size_t> results = results_of(options);
  const auto score_parts = [executor, results](const std::vector<Masks>& parts) {
    constexpr std::array members = {&Scores::confusion, &Scores::iou, &Scores::dice,
                                    &Scores::other};
    py::list pairs;
    for (const Masks& part : parts) pairs.append(to_python({part.pred, part.target}));
    const std::vector<Array> arrays =
        arrays_of(call(executor.attr("scores"), pairs, case_of(parts.front().options)));
    Scores scores;
    for (size_t index = 0; index < results.size(); ++index) {
      scores.*members.at(std::min(results[index], other_result)) = arrays.at(index);
    }
    return scores;
  };
  Target target{.score = [=](const Masks& masks) { return score_parts({masks}); },
                .supports = supports_of(options, results)};
  if (options["running"].cast<bool>()) target.accumulate = score_parts;
  if (options["differentiable"].cast<bool>() && target.supports.other_is == Kind::loss) {
    target.gradient = [executor](const Masks& masks) {
      return array_of(call(executor.attr("gradient"), to_python({masks.pred, masks.target}),
                           case_of(masks.options)));
    };
  }
  return segmentation(target);
}

}  // namespace segmentation_binding

void define_segmentation(py::module_& module) {
  module.def("segmentation", &segmentation_binding::contract_of);
}

}  // namespace sf::python
