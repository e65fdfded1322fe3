#include "fuzz/corpus/escape.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>

namespace sf::runner {
namespace {

bool is_printable(uint32_t code) {
  const auto within = [code](uint32_t lo, uint32_t hi) { return code >= lo && code <= hi; };
  const bool is_control = (code < ' ' && code != '\n' && code != '\t') || within(0x7f, 0x9f);
  const bool reorders = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  const bool is_no_character = within(0xd800, 0xdfff) || within(0xfffe, 0xffff) || code > 0x10ffff;
  return !is_control && !reorders && !is_no_character;
}

/// The bytes of the first character, or 0 if it is not printable.
size_t printable_length(std::string_view text) {
  const auto first = static_cast<uint8_t>(text.front());
  const auto length = static_cast<size_t>(std::countl_one(first));
  if (length == 0) return is_printable(first) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0xffU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<uint8_t>(letter);
    if (std::countl_one(byte) != 1) return 0;
    code = (code << 6) | (byte & 0x3fU);
  }
  constexpr std::array<uint32_t, 3> least_of_length = {0x80, 0x800, 0x10000};
  return code >= least_of_length.at(length - 2) && is_printable(code) ? length : 0;
}

std::string replaced(std::string_view text, char old_letter, std::string_view replacement) {
  std::string result;
  for (const char& letter : text) {
    result += letter == old_letter ? replacement : std::string_view(&letter, 1);
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (length == 0) safe += fmt::format("\\x{:02x}", static_cast<uint8_t>(text.front()));
    safe += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return safe;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(text);
  }
  if (printable(text) == text && text.find_first_of("\n\t") == std::string_view::npos) {
    return "'" + replaced(text, '\'', "'\\''") + "'";
  }
  // Between $' and ', a shell turns escapes back into their bytes.
  const std::string escaped = printable(replaced(replaced(text, '\\', "\\\\"), '\'', "\\'"));
  return "$'" + replaced(replaced(escaped, '\n', "\\n"), '\t', "\\t") + "'";
}

}  // namespace sf::runner
