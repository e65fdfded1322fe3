// An input from the JSON of a case, in this process: for tests and benchmarks.
#pragma once

#include <optional>
#include <string_view>
#include <type_traits>

#include "fuzz/corpus/case_file.h"
#include "fuzz/engine/build.h"

namespace sf::runner {

/// What `generate(source)` makes of the draws in `json`. Throws engine::CaseError if they misfit.
template <class Generate>
auto typed_input(const Generate& generate, std::string_view json) {
  std::optional<std::invoke_result_t<Generate, Source&>> input;
  engine::replay([&](Source& source) { input.emplace(generate(source)); }, parse_tree(json));
  if (!input) throw engine::CaseError("case: the generator discards it");
  return std::move(*input);
}

}  // namespace sf::runner
