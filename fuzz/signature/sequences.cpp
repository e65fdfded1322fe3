// The arguments that follow from lengths.
#include <algorithm>
#include <numeric>

#include "fuzz/signature/draw.h"

namespace sf::signature {
namespace {

std::vector<int64_t> mask_values(const std::vector<int64_t>& lengths, int64_t size,
                                 const Sequences& mask) {
  std::vector<int64_t> values;
  values.reserve(lengths.size() * size);
  for (const int64_t length : lengths) {
    for (int64_t place = 0; place < size; ++place) {
      const bool is_real = mask.is_left_padded ? place >= size - length : place < length;
      values.push_back(is_real != mask.is_inverted ? 1 : 0);
    }
  }
  return values;
}

std::vector<int64_t> offsets_of(const std::vector<int64_t>& lengths) {
  std::vector<int64_t> offsets{0};
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(offsets));
  return offsets;
}

}  // namespace

void set_dims_of_lengths(const Parameter& parameter, const Array& lengths, engine::Dims& dims) {
  const std::vector<int64_t> values = lengths.integers();
  for (const auto& [prefix, value] : {std::pair{"sum_", offsets_of(values).back()},
                                      {"min_", values.empty() ? 0 : std::ranges::min(values)},
                                      {"max_", values.empty() ? 0 : std::ranges::max(values)}}) {
    const std::string name = prefix + parameter.name;
    std::erase_if(dims, [&](const auto& dim) { return dim.first == name; });
    dims.emplace_back(name, value);
  }
}

void derive_from_lengths(const Signature& signature, Input& input) {
  using enum Sequences::Part;
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    if (!parameter.sequences || !parameter.is_derived()) continue;
    const Sequences& sequences = *parameter.sequences;
    detail::Argument& argument = input.arguments[index];
    if (parameter.kind == ArgumentKind::integer) {
      const char* prefix = parameter.is(total) ? "sum_" : parameter.is(longest) ? "max_" : "min_";
      argument.integer = engine::find_dim(input.dims, prefix + sequences.name).value_or(0);
      argument.real = static_cast<double>(argument.integer);
    }
    for (detail::Operand& operand : argument.operands) {
      const std::vector<int64_t> all =
          input.arguments[sequences.lengths].operands[0].array.integers();
      const Shape shape = shape_of(parameter.type, input.dims, {}).value_or(Shape{});
      operand.array = Array(operand.array.dtype(), shape, operand.layout);
      operand.array.assign(parameter.is(mask) ? mask_values(all, shape.at(1), sequences)
                                              : offsets_of(all));
    }
  }
}

}  // namespace sf::signature
