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

Supports supports_of(const py::dict& options, size_t result) {
  const auto is_set = [&](const char* name) { return options[name].cast<bool>(); };
  return {.tasks = {named("task", options["task"], Task::multilabel)},
          .preds = encodings_of("pred", options["pred"]),
          .targets = encodings_of("labels", options["labels"]),
          .label_dtypes = dtypes_of(options["dtypes"]),
          .score_dtypes = dtypes_of(options["score_dtypes"]),
          .layouts = is_set("layouts"),
          .volumes = is_set("volumes"),
          .max_classes = options["max_classes"].cast<int64_t>(),
          .max_batch = options["max_batch"].cast<int64_t>(),
          .max_side = options["max_side"].cast<int64_t>(),
          .ties = static_cast<Ties>(position_of("ties", options["ties"], {"first", "any"})),
          .poolings = {named("pooling", options["pooling"], Pooling::sample_mean)},
          .reductions = {named("reduction", options["reduction"], Reduction::weighted)},
          .absent = {named("absent", options["absent"], Absent::nan_unless_in_target)},
          .smoothing = options["smoothing"].cast<double>(),
          .confusion = result == 0,
          .iou = result == 1,
          .dice = result == 2,
          .other = result == 3,
          .checks_shapes = is_set("checks_shapes"),
          .checks_labels = is_set("checks_labels")};
}

Contract contract_of(const py::object& execute, const py::dict& options) {
  const size_t result =
      position_of("score", options["score"], {"confusion", "iou", "dice", "other"});
  const auto score_parts = [execute, result](const std::vector<Masks>& parts) {
    constexpr std::array members = {&Scores::confusion, &Scores::iou, &Scores::dice,
                                    &Scores::other};
    py::list pairs;
    for (const Masks& part : parts) pairs.append(to_python({part.pred, part.target}));
    Scores scores;
    scores.*members.at(result) = array_of(call(execute, pairs, parts.front().options.classes));
    return scores;
  };
  Target target{.score = [=](const Masks& masks) { return score_parts({masks}); },
                .supports = supports_of(options, result)};
  if (options["running"].cast<bool>()) target.accumulate = score_parts;
  return segmentation(target);
}

}  // namespace segmentation_binding

void define_segmentation(py::module_& module) {
  module.def("segmentation", &segmentation_binding::contract_of);
}

}  // namespace sf::python
