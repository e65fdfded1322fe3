// What JSON text must keep to before a tree is built from it.
#pragma once

#include <string_view>

namespace sf::runner {

/// Throws engine::CaseError for bad syntax, a repeated key, or anything past a limit of
/// docs/formats.md.
void check_json(std::string_view text);

}  // namespace sf::runner
