#include "fuzz/engine/spelling.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace sf::engine {
namespace {

/// The last three are the no-break space, the zero-width space and the byte-order mark.
constexpr std::array<std::string_view, 7> blanks = {" ",      "\t",     "\r",    "\n",
                                                    "\u00A0", "\u200B", "\uFEFF"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 12> torch_dtypes = {{
    {"uint8", "u8"},
    {"int8", "i8"},
    {"int16", "i16"},
    {"int32", "i32"},
    {"int64", "i64"},
    {"long", "i64"},
    {"float16", "f16"},
    {"half", "f16"},
    {"bfloat16", "bf16"},
    {"float32", "f32"},
    {"float64", "f64"},
    {"double", "f64"},
}};

}  // namespace

std::string usual_spelling(std::string_view word) {
  constexpr std::string_view module = "torch.";
  std::string lower(trimmed(word));
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (lower.starts_with(module)) lower.erase(0, module.size());
  for (const auto& [theirs, ours] : torch_dtypes) {
    if (lower == theirs) return std::string(ours);
  }
  return lower;
}

size_t blank_length(std::string_view text) {
  for (const std::string_view blank : blanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

std::string_view trimmed(std::string_view text) {
  while (const size_t length = blank_length(text)) text.remove_prefix(length);
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : blanks) {
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

size_t past_blanks(std::string_view text, size_t position) {
  while (position < text.size()) {
    if (text[position] == '#') {
      position = std::min(text.find_first_of("\r\n", position), text.size());
    } else if (const size_t length = blank_length(text.substr(position))) {
      position += length;
    } else {
      break;
    }
  }
  return position;
}

}  // namespace sf::engine
