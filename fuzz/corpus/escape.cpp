#include "fuzz/corpus/escape.h"

#include <fmt/format.h>

#include <cstdint>
#include <locale>

namespace sf::runner {
namespace {

bool is_printable(uint32_t code) {
  const auto within = [code](uint32_t lo, uint32_t hi) { return code >= lo && code <= hi; };
  const bool is_control = (code < ' ' && code != '\n' && code != '\t') || within(0x7f, 0x9f);
  const bool reorders = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  const bool is_no_character = within(0xd800, 0xdfff) || within(0xfffe, 0xffff);
  return !is_control && !reorders && !is_no_character;
}

/// The bytes of the first character, or 0 if it is not printable.
size_t printable_length(std::string_view text) {
  static const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  char32_t code = 0;
  const char8_t* read = nullptr;
  char32_t* written = nullptr;
  utf8.in(state, bytes, bytes + text.size(), read, &code, &code + 1, written);
  return is_printable(code) ? read - bytes : 0;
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
