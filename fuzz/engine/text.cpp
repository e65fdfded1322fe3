#include "fuzz/engine/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace sf::engine {
namespace {

/// The last three are the no-break space, the zero-width space and the byte-order mark.
constexpr std::array<std::string_view, 7> blanks = {" ",      "\t",     "\r",    "\n",
                                                    "\u00A0", "\u200B", "\uFEFF"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 18> torch_dtypes = {{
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
    {"float8_e4m3fn", "f8e4m3"},
    {"float8_e5m2", "f8e5m2"},
    {"complex64", "c64"},
    {"cfloat", "c64"},
    {"complex128", "c128"},
    {"cdouble", "c128"},
}};

/// The bytes of the blank that starts `text`, or 0.
size_t blank_length(std::string_view text) {
  for (const std::string_view blank : blanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

/// How many letters are left of the longer word, without the start and the end that both share.
size_t typo_length(std::string_view one, std::string_view other) {
  const size_t start = std::ranges::mismatch(one, other).in1 - one.begin();
  one.remove_prefix(start);
  other.remove_prefix(start);
  const size_t end =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  return std::max(one.size(), other.size()) - end;
}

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

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) return "there is none here";
  const std::string typed = usual_spelling(unknown);
  const auto distance = [&](const std::string& name) {
    return typo_length(typed, usual_spelling(name));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  const size_t edits = distance(nearest);
  // Any two names of one letter are one edit apart.
  const bool shares_a_letter = edits < std::max(typed.size(), nearest.size());
  if (shares_a_letter && edits <= std::clamp<size_t>((typed.size() + 2) / 3, 1, 4)) {
    return fmt::format("did you mean \"{}\"?", nearest);
  }
  constexpr ptrdiff_t most_listed = 16;
  const auto listed = known.begin() + std::min(std::ssize(known), most_listed);
  return fmt::format("expected one of: {}{}", fmt::join(known.begin(), listed, ", "),
                     listed == known.end() ? "" : ", ...");
}

std::string excerpt(std::string_view text, size_t most) {
  if (text.size() <= most) return std::string(text);
  const auto start_of_character = [&](size_t index) {
    while (index > 0 && (static_cast<unsigned char>(text[index]) & 0xc0U) == 0x80U) --index;
    return index;
  };
  const std::string_view head = text.substr(0, start_of_character(most / 2));
  size_t tail = text.size() - (most / 2);
  // Bytes that are not UTF-8 may have no start anywhere near.
  if (tail - start_of_character(tail) < 4) tail = start_of_character(tail);
  return std::string(head) + "[... " + std::to_string(tail - head.size()) + " more bytes ...]" +
         std::string(text.substr(tail));
}

}  // namespace sf::engine
