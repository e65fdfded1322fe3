#include <algorithm>

#include "fuzz/simt/machine/module.h"
#include "tests/parsers/require.h"

void sf::test::try_input(std::string_view input) {
  try {
    simt::Module module{std::string(input)};
    for (const auto& [name, function] : module.syntax().functions) {
      if (function.is_kernel && !function.body.empty()) module.kernel(name);
    }
  } catch (const simt::Fault& fault) {
    require(fault.cause == simt::cause::unsupported, "bad PTX is taken for a fault of the user's");
    if (fault.problem.starts_with("simt has no room")) return;
    constexpr std::string_view start = "simt cannot read the PTX: line ";
    require(fault.problem.starts_with(start), "an error has no line");
    const int line = std::stoi(fault.problem.substr(start.size()));
    require(line >= 1 && line <= 1 + std::ranges::count(input, '\n'),
            "an error points outside the text");
  }
}
