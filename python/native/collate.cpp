#include "properties/collate/contract.h"
#include "python/native/arrays.h"

namespace sf::python {
namespace collate_binding {

using namespace collation;

py::tuple batch_of(const Batch& batch) {
  py::list samples;
  for (const Sample& sample : batch.samples) {
    py::dict fields;
    for (const auto& [key, value] : sample) fields[py::str(key)] = to_python(value);
    samples.append(fields);
  }
  py::dict pad_values;
  for (const auto& [key, value] : batch.pad_values) pad_values[py::str(key)] = to_python(value);
  constexpr std::array structures = {"tensor", "tuple", "dict"};
  using namespace py::literals;
  const py::dict padding("left"_a = batch.padding.left, "multiple"_a = batch.padding.multiple,
                         "time_first"_a = batch.padding.time_first);
  return py::make_tuple(structures.at(static_cast<size_t>(batch.structure)), samples, pad_values,
                        padding);
}

Supports supports_of(const py::dict& options) {
  const auto is_set = [&](const char* name) { return options[name].cast<bool>(); };
  const auto position = [&](const char* name, const std::vector<std::string>& names) {
    return position_of(name, options[name], names);
  };
  const py::dict always = options["always"];
  return {.ragged = static_cast<Ragged>(position("ragged", {"first_axis", "any_axis"})),
          .dtypes = dtypes_of(options["dtypes"]),
          .fields = is_set("fields"),
          .optional_fields = is_set("optional_fields"),
          .casts_to_first_dtype = !is_set("mixed_dtypes"),
          .layouts = is_set("layouts"),
          .scalars = is_set("scalars"),
          .empty_samples =
              static_cast<EmptySamples>(position("empty_samples", {"none", "some", "all"})),
          .pad_values = static_cast<PadValues>(position("pad_values", {"zero", "doubles", "any"})),
          .left_padding = !always.contains("left"),
          .multiples = !always.contains("multiple"),
          .time_first = !always.contains("time_first"),
          .lengths = is_set("lengths"),
          .mask = is_set("mask"),
          .differentiable = is_set("differentiable"),
          .rank = options["rank"].cast<std::optional<int64_t>>(),
          .padding = {.left = always.attr("get")("left", false).cast<bool>(),
                      .multiple = always.attr("get")("multiple", 1).cast<int64_t>(),
                      .time_first = always.attr("get")("time_first", false).cast<bool>()},
          .pad_value = options["pad_value"].cast<double>()};
}

Contract contract_of(const py::object& executor, const py::dict& options) {
  Target target{.supports = supports_of(options)};
  target.collate = [executor](const Batch& batch) {
    Collated collated;
    for (const auto& [key, padded] : py::dict(call(executor.attr("collate"), batch_of(batch)))) {
      const std::vector<Array> parts = arrays_of(padded);
      collated[key.cast<std::string>()] = {parts.at(0), parts.at(1), parts.at(2)};
    }
    return collated;
  };
  target.masked_loss = [executor](const Batch& batch, const Array& real) {
    const py::tuple result = call(executor.attr("masked_loss"), batch_of(batch), to_python(real));
    return LossAndGradients{array_of(result[0]), arrays_of(result[1])};
  };
  return collate(target);
}

}  // namespace collate_binding

void define_collate(py::module_& module) { module.def("collate", &collate_binding::contract_of); }

}  // namespace sf::python
