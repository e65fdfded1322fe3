#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include <shapefuzz/property.h>

#include "fuzz/engine/text.h"

namespace sf {

void Description::scalar(std::string name, std::variant<int64_t, double, bool> value) {
  constexpr std::array types = {"int", "float", "bool"};
  rows_.push_back({.name = std::move(name),
                   .text = std::visit([](auto one) { return fmt::to_string(one); }, value),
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
