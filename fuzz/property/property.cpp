#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include <shapefuzz/property.h>

#include "fuzz/engine/text.h"

namespace sf {

void Description::scalar(std::string name, const detail::Constant& value) {
  constexpr std::array types = {"None", "bool", "int", "float", "str"};
  const auto text_of = []<class T>(const T& one) -> std::string {
    if constexpr (std::is_same_v<T, std::monostate>) {
      return "None";
    } else if constexpr (std::is_same_v<T, std::string>) {
      return fmt::format("{:?}", one);
    } else {
      return fmt::to_string(one);
    }
  };
  rows_.push_back({.name = std::move(name),
                   .text = std::visit(text_of, value),
                   .scalar_type = types.at(value.index())});
}

Contract Contract::only(const std::vector<std::string_view>& names) const {
  std::vector<std::string> ids(properties.size());
  std::ranges::transform(properties, ids.begin(), &Property::id);
  Contract kept;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(properties, name, &Property::id);
    if (found == properties.end()) {
      throw std::invalid_argument(
          fmt::format("the contract has no property \"{}\"; {}", name, engine::suggest(name, ids)));
    }
    kept.properties.push_back(*found);
  }
  return kept;
}

}  // namespace sf
