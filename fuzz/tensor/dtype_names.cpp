#include "fuzz/tensor/dtype_names.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace sf::tensor {
namespace {

/// In the order of DType.
constexpr std::array<std::string_view, 10> torch_names = {
    "bool",  "uint8",   "int8",     "int16",   "int32",
    "int64", "float16", "bfloat16", "float32", "float64"};

}  // namespace

std::optional<DType> dtype_named(std::string_view spelling) {
  std::string name(spelling.substr(spelling.starts_with("torch.") ? 6 : 0));
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  for (size_t index = 0; index < torch_names.size(); ++index) {
    const auto dtype = static_cast<DType>(index);
    if (name == name_of(dtype) || name == torch_names.at(index)) return dtype;
  }
  if (name == "half") return f16;
  if (name == "double") return f64;
  if (name == "long") return i64;
  return std::nullopt;
}

std::vector<std::string> dtype_names() {
  std::vector<std::string> names;
  names.reserve(torch_names.size());
  for (size_t index = 0; index < torch_names.size(); ++index) {
    names.emplace_back(name_of(static_cast<DType>(index)));
  }
  return names;
}

}  // namespace sf::tensor
