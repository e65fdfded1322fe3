// The dims that say which dtypes and layouts an input has.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/signature/draw.h"

namespace sf::signature {
namespace {

bool is_contiguous(const detail::Argument& argument) {
  return std::ranges::all_of(argument.operands, [](const detail::Operand& operand) {
    return operand.array.is_contiguous();
  });
}

void note_dtype(const std::string& name, const std::vector<ElementType>& offered, ElementType drawn,
                Source& source) {
  if (offered.size() == 1) return;
  for (const ElementType dtype : offered)
    source.note(fmt::format("{}_is_{}", name, name_of(dtype)), dtype == drawn ? 1 : 0);
}

}  // namespace

void note_features(const Signature& signature, const Input& input,
                   const std::vector<ElementType>& dtypes, Source& source) {
  for (size_t index = 0; index < input.dtypes.size(); ++index) {
    const DTypeName& dtype = signature.dtype_names[index];
    note_dtype(dtype.name, dtype.dtypes, input.dtypes[index], source);
  }
  std::vector<size_t> strided;
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    if (parameter.type.dtypes.empty()) continue;
    if (parameter.type.dtype_name.empty())
      note_dtype(parameter.name, parameter.type.dtypes, dtypes[index], source);
    if (!parameter.is_contiguous) strided.push_back(index);
  }
  if (strided.empty()) return;
  source.note("contiguous", std::ranges::all_of(input.arguments, is_contiguous) ? 1 : 0);
  if (strided.size() == 1) return;
  for (const size_t index : strided) {
    source.note(signature.parameters[index].name + "_contiguous",
                is_contiguous(input.arguments[index]) ? 1 : 0);
  }
}

}  // namespace sf::signature
