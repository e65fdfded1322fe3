// Any text, as Markdown that shows it and does nothing else.
#pragma once

#include <string>
#include <string_view>

namespace sf::report {

std::string code_span(std::string_view text);
/// `text` ends in a newline.
std::string code_block(std::string_view text, std::string_view language = "text");

}  // namespace sf::report
