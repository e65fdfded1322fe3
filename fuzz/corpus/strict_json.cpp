#include "fuzz/corpus/strict_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <locale>
#include <utility>

#include "fuzz/engine/node.h"
#include "fuzz/engine/spelling.h"

namespace sf::runner {
namespace {

using engine::CaseError;
using namespace std::string_view_literals;

std::string from_utf16(std::string_view bytes, std::endian order) {
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (order != std::endian::native) {
    for (char16_t& unit : units) unit = std::rotl<uint16_t>(unit, 8);
  }
  std::u8string text(3 * units.size(), 0);
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .out(state, units.data(), units.data() + units.size(), read, text.data(),
           text.data() + text.size(), written);
  if (const size_t done = 2 * (read - units.data()); done != bytes.size()) {
    throw CaseError(fmt::format("byte {} cannot be read as UTF-16; save the file as UTF-8", done));
  }
  return {text.data(), written};
}

/// A case file starts with an ASCII character, so its first bytes tell the encoding.
std::string to_utf8(std::string_view bytes) {
  if (bytes.size() < 4) return std::string(bytes);
  if (bytes.starts_with("\0\0"sv) || bytes.substr(2).starts_with("\0\0"sv)) {
    throw CaseError("this is UTF-32, or no text; save the file as UTF-8");
  }
  if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0')
    return from_utf16(bytes, std::endian::little);
  if (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0') return from_utf16(bytes, std::endian::big);
  return std::string(bytes);
}

class Rewriter {
 public:
  explicit Rewriter(std::string_view text) : rest_(text) { json_.reserve(text.size()); }

  std::string rewrite() && {
    while (!rest_.empty()) {
      if (!skip_blank_or_comment()) copy_token();
    }
    return std::move(json_);
  }

 private:
  bool skip_blank_or_comment() {
    size_t length = engine::blank_length(rest_);
    if (rest_.starts_with("//") || rest_.starts_with('#')) {
      length = rest_.find_first_of("\r\n");
    } else if (rest_.starts_with("/*")) {
      length = rest_.find("*/", 2);
      if (length == std::string_view::npos) fail("this comment has no end");
      length += 2;
    }
    for (const char letter : take(length)) json_ += letter == '\n' ? '\n' : ' ';
    return length > 0;
  }

  void copy_token() {
    const char first = rest_[0];
    // The parser would take it for the end of the text.
    if (first == '\0') fail("a zero byte; the file is damaged");
    if (first == '\'' || rest_.starts_with("\u201C") || rest_.starts_with("\u2018")) {
      fail("text goes in straight double quotes");
    }
    if ((first == '}' || first == ']') && comma_after_value_ != std::string::npos) {
      json_[comma_after_value_] = ' ';
    }
    const bool opens = first == '[' || first == '{';
    comma_after_value_ = first == ',' && !just_opened_ ? json_.size() : std::string::npos;
    just_opened_ = opens;
    if ((opens || first == ',') && ++values_ > max_case_values) {
      fail(fmt::format("over {} values; a large array can be a recipe", max_case_values));
    }
    if (!respell_constant()) json_ += take(first == '"' ? string_length() : 1);
  }

  /// As Python's `json.dumps` and `print` write them.
  bool respell_constant() {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> constants = {
        {{"NaN", R"("nan")"},
         {"Infinity", R"("inf")"},
         {"-Infinity", R"("-inf")"},
         {"True", "true"},
         {"False", "false"}}};
    for (const auto& [python, json] : constants) {
      if (!rest_.starts_with(python)) continue;
      take(python.size());
      json_ += json;
      return true;
    }
    return false;
  }

  size_t string_length() const {
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    return end + 1;
  }

  std::string_view take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw CaseError(fmt::format("line {}: {}", std::ranges::count(json_, '\n') + 1, cause));
  }

  std::string_view rest_;
  std::string json_;
  /// Where the last token is in `json_`, if it is such a comma.
  size_t comma_after_value_ = std::string::npos;
  bool just_opened_ = false;
  int64_t values_ = 0;
};

}  // namespace

std::string to_strict_json(std::string_view saved) {
  const std::string text = to_utf8(saved);
  if (engine::trimmed(text).empty()) throw CaseError("the file is empty");
  if (text.starts_with("version https://git-lfs")) {
    throw CaseError("this is a Git LFS pointer; git lfs pull fetches the file");
  }
  return Rewriter(text).rewrite();
}

}  // namespace sf::runner
