// Programs to test an optimizer on.
#pragma once

#include <string>
#include <string_view>

#include <shapefuzz/property.h>

#include "properties/optimizer/target.h"

namespace sf::optimization {

/// What a program has beside options, groups and events. One each keeps a case quick, and a fault
/// in one property.
enum class Focus : uint8_t { graph, layout, resume };

Program draw_program(Source& src, const Supports& supports, Focus focus);
void describe(const Program& program, Description& description);

struct InvalidProgram {
  Program program;
  Flaw flaw = Flaw::bad_option;
  /// The flaw in words.
  std::string what;
};

InvalidProgram draw_invalid_program(Source& src, const Supports& supports);
void describe(const InvalidProgram& invalid, Description& description);
std::string_view name_of(Flaw flaw);

}  // namespace sf::optimization
