#include "fuzz/property/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "fuzz/engine/expression.h"
#include "fuzz/engine/hash.h"

namespace sf::runner {
namespace {

using engine::is_digit;
using engine::is_word_letter;

/// A number or a dtype, as we, LibTorch, C++ and Python spell them.
bool varies_with_the_case(std::string word) {
  static constexpr std::array<std::string_view, 17> words = {
      "bool", "byte", "char", "short",  "int", "long", "half",     "float", "double",
      "nan",  "inf",  "uint", "bfloat", "c10", "bf",   "unsigned", "signed"};
  if (is_digit(word[0])) return true;
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  for (const std::string_view affix : {"cpu", "cuda"}) {
    if (word.starts_with(affix)) word.erase(0, affix.size());
  }
  for (const std::string_view affix : {"tensor", "type", "_t"}) {
    if (word.ends_with(affix)) word.resize(word.size() - affix.size());
  }
  const std::string stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
  const bool has_width = stem.size() < word.size();
  return std::ranges::find(words, stem) != words.end() || word == "c10" ||
         (has_width && (stem == "f" || stem == "i" || stem == "u"));
}

/// Adds a blank, unless only punctuation lies between it and the last: "-1.5e-3" and "2, 3" are
/// one.
void add_blank(std::string& text) {
  const size_t last = text.find_last_not_of(" ,.:+-");
  if (last != std::string::npos && text[last] == '#') {
    text.resize(last + 1);
    return;
  }
  if (text.ends_with('-')) text.pop_back();
  text += '#';
}

/// The length of the printed tensor or array that starts `text`, to its end if it was cut; or 0.
size_t printed_tensor_size(std::string_view text) {
  if (!text.starts_with("tensor(") && !text.starts_with("array(")) return 0;
  int depth = 0;
  for (size_t place = 0; place < text.size(); ++place) {
    if (text[place] == '(') ++depth;
    if (text[place] == ')' && --depth == 0) return place + 1;
  }
  return text.size();
}

}  // namespace

std::string fingerprint(std::string_view property, const Failure& failure) {
  using engine::combine;
  return versioned_hash(
      combine(combine(combine(0, property), name_of(failure.kind)), failure.cause));
}

std::string blanked(std::string_view message) {
  // An internal assert is known by its condition. What follows may print whole tensors.
  message = message.substr(0, message.find("please report a bug"));
  std::string text;
  while (!message.empty()) {
    size_t length = 1;
    const size_t shape_end = message.find_first_not_of("0123456789-, []", 1);
    const size_t bracket = message.substr(0, shape_end).rfind(']');
    if (const size_t printed = printed_tensor_size(message); printed > 0) {
      length = printed;
      add_blank(text);
    } else if (message[0] == '[' && bracket != std::string_view::npos) {
      length = bracket + 1;
      add_blank(text);
    } else if (is_word_letter(message[0])) {
      length = std::ranges::find_if_not(message, is_word_letter) - message.begin();
      const std::string word(message.substr(0, length));
      varies_with_the_case(word) ? add_blank(text) : void(text += word);
    } else {
      text += message[0];
    }
    message.remove_prefix(length);
  }
  return text;
}

uint64_t symptom_of(const Failure& failure) {
  const uint64_t hash = engine::combine(static_cast<uint64_t>(failure.kind), failure.cause);
  if (failure.site != 0) return engine::combine(hash, failure.site);
  if (failure.kind != FailureKind::exception) return hash;
  // Where a long message was cut depends on the numbers in it, so only its start counts.
  constexpr size_t telling_size = 400;
  return engine::combine(hash, blanked(failure.message).substr(0, telling_size));
}

std::string versioned_hash(uint64_t hash) { return fmt::format("v1-{:016x}", hash); }

}  // namespace sf::runner
