// Keeps whatever a target said, or a user named a file, as plain text.
#pragma once

#include <string>
#include <string_view>

namespace sf::runner {

/// Valid UTF-8 that commands nothing. Control characters other than tab and newline, marks that
/// reorder text and bytes that are not UTF-8 become `\xNN`.
std::string printable(std::string_view text);

/// As one word of a shell, on one line. It is printable.
std::string shell_word(std::string_view text);

}  // namespace sf::runner
