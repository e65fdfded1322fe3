#include "fuzz/tensor/dtype_names.h"

#include "fuzz/engine/text.h"

namespace sf::tensor {
namespace {

constexpr size_t dtype_count = static_cast<size_t>(f64) + 1;

}  // namespace

std::optional<DType> dtype_named(std::string_view spelling) {
  const std::string name = engine::usual_spelling(spelling);
  for (size_t index = 0; index < dtype_count; ++index) {
    if (name == name_of(static_cast<DType>(index))) return static_cast<DType>(index);
  }
  return std::nullopt;
}

std::vector<std::string> dtype_names() {
  std::vector<std::string> names;
  names.reserve(dtype_count);
  for (size_t index = 0; index < dtype_count; ++index) {
    names.emplace_back(name_of(static_cast<DType>(index)));
  }
  return names;
}

}  // namespace sf::tensor
