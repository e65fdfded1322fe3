#include "fuzz/corpus/json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <locale>
#include <set>
#include <utility>
#include <vector>

#include "fuzz/engine/text.h"

namespace sf::runner {
namespace {

using engine::CaseError;
using engine::Kind;
using engine::Node;
using namespace std::string_view_literals;

/// JSON starts with an ASCII character, so the first bytes tell the encoding.
std::string to_utf8(std::string_view bytes) {
  if (bytes.size() < 4) return std::string(bytes);
  if (bytes.starts_with("\0\0"sv) || bytes.substr(2).starts_with("\0\0"sv)) {
    throw CaseError("this is UTF-32, or no text; save the file as UTF-8");
  }
  const bool is_little = bytes.starts_with("\xFF\xFE") || bytes[1] == '\0';
  if (!is_little && !bytes.starts_with("\xFE\xFF") && bytes[0] != '\0') return std::string(bytes);
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (is_little != (std::endian::native == std::endian::little)) {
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

/// The bytes of the blanks or the comment that start `text`; npos if the comment has no end.
size_t comment_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  if (!text.starts_with("/*")) return engine::past_blanks(text, 0);
  const size_t end = text.find("*/", 2);
  return end == std::string_view::npos ? end : end + 2;
}

/// How many bytes at the start of `text` go together, and how the standard spells them.
std::pair<size_t, std::string_view> first_token(std::string_view text) {
  // As Python's `json.dumps` and `print` write them.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> constants = {
      {{"NaN", R"("nan")"},
       {"Infinity", R"("inf")"},
       {"-Infinity", R"("-inf")"},
       {"True", "true"},
       {"False", "false"}}};
  for (const auto& [python, json] : constants) {
    if (text.starts_with(python)) return {python.size(), json};
  }
  size_t last = 0;
  if (text[0] == '"') {
    for (last = 1; last < text.size() && text[last] != '"';) last += text[last] == '\\' ? 2 : 1;
  }
  return {std::min(last + 1, text.size()), text.substr(0, last + 1)};
}

/// Rewrites what the library's parser does not read. Every line keeps its number.
std::string to_standard(std::string_view text) {
  std::string json;
  const auto refusal = [&](std::string_view cause) {
    return CaseError(fmt::format("line {}: {}", std::ranges::count(json, '\n') + 1, cause));
  };
  // Where the last two tokens start in `json`.
  size_t last = 0;
  size_t before_last = 0;
  for (int64_t values = 0; !text.empty();) {
    if (const size_t length = comment_length(text)) {
      if (length == std::string_view::npos) throw refusal("this comment has no end");
      for (const char letter : text.substr(0, length)) json += letter == '\n' ? '\n' : ' ';
      text.remove_prefix(length);
      continue;
    }
    // The parser would take it for the end of the text.
    if (text[0] == '\0') throw refusal("a zero byte; the file is damaged");
    if (text[0] == '\'' || text.starts_with("\u201C") || text.starts_with("\u2018")) {
      throw refusal("text goes in straight double quotes");
    }
    if ((text[0] == '[' || text[0] == '{' || text[0] == ',') && ++values > max_case_values) {
      throw refusal(fmt::format("over {} values; a large array can be a recipe", max_case_values));
    }
    const bool after_comma =
        json[last] == ',' && json[before_last] != '[' && json[before_last] != '{';
    if (after_comma && (text[0] == ']' || text[0] == '}')) json[last] = ' ';
    before_last = std::exchange(last, json.size());
    const auto [length, token] = first_token(text);
    json += token;
    text.remove_prefix(length);
  }
  return json;
}

/// A pass that keeps no value, because a parser that has a callback takes quadratic time to build a
/// list of objects.
void check_limits(const std::string& text) {
  using Event = Json::parse_event_t;
  constexpr int max_nesting = 200;
  // An object keeps its order, and so is searched from the start for each key.
  constexpr size_t max_keys = 10'000;
  constexpr size_t max_key_bytes = 1000;
  std::vector<std::set<std::string>> keys_at_depth;
  std::ignore = Json::parse(text, [&](int depth, Event event, const Json& key) {
    if (event == Event::object_start || event == Event::array_start) {
      if (depth == max_nesting) throw CaseError(fmt::format("nested over {} deep", max_nesting));
      keys_at_depth.resize(depth);
      keys_at_depth.emplace_back();
    } else if (event == Event::key) {
      std::set<std::string>& keys = keys_at_depth[depth - 1];
      const auto [name, is_new] = keys.insert(key.get<std::string>());
      if (name->size() > max_key_bytes) {
        throw CaseError(fmt::format("a key is longer than {} bytes", max_key_bytes));
      }
      if (!is_new) throw CaseError("the key " + key.dump() + " appears twice in one object");
      if (keys.size() > max_keys)
        throw CaseError(fmt::format("an object has over {} keys", max_keys));
    }
    return false;
  });
}

std::string one_line(const Json& json) {
  std::string line;
  for (const char letter : json.dump(0, ' ', false, Json::error_handler_t::replace)) {
    if (letter != '\n') line += letter;
    if (letter == '\n' && line.ends_with(',')) line += ' ';
  }
  return line;
}

/// A finding's identity is a hash of this text, so the layout must never change.
std::string broken_into_lines(const Json& json, const std::string& indent, size_t column) {
  constexpr size_t line_width = 100;
  std::string line = one_line(json);
  const bool is_row = !json.is_object() && std::ranges::none_of(json, &Json::is_structured);
  if (is_row || column + line.size() < line_width) return line;
  const std::string inner = indent + "  ";
  std::vector<std::string> items;
  for (const auto& item : json.items()) {
    const std::string start = json.is_object() ? inner + one_line(item.key()) + ": " : inner;
    items.push_back("\n" + start + broken_into_lines(item.value(), inner, start.size()));
  }
  return fmt::format("{}{}\n{}{}", line.front(), fmt::join(items, ","), indent, line.back());
}

/// An error gathers its place on the way out, so that a sound tree pays nothing for it.
Node tree_of(const Json& json) {
  if (json.is_null()) throw CaseError(": null is no value; leave the draw out instead");
  if (json.is_boolean()) return {.kind = Kind::flag, .value = json.get<bool>() ? 1 : 0};
  if (json.is_string()) return {.kind = Kind::text, .text = json.get<std::string>()};
  const bool too_large =
      json.is_number_unsigned() && json.get<uint64_t>() > std::numeric_limits<int64_t>::max();
  if (json.is_number_float() || too_large) return {.kind = Kind::real, .real = json.get<double>()};
  if (json.is_number()) return {.kind = Kind::integer, .value = json.get<int64_t>()};

  Node node{.kind = json.is_array() ? Kind::list : Kind::group};
  node.children.reserve(json.size());
  for (auto item = json.begin(); item != json.end(); ++item) {
    try {
      node.children.push_back(tree_of(*item));
    } catch (const CaseError& error) {
      throw CaseError(json.is_array() ? fmt::format("[{}]{}", node.length(), error.what())
                                      : fmt::format(".{}{}", item.key(), error.what()));
    }
    if (json.is_object()) node.children.back().name = item.key();
  }
  return node;
}

}  // namespace

Json parse_json(std::string_view saved) {
  std::string text = to_utf8(saved);
  if (engine::trimmed(text).empty()) throw CaseError("the file is empty");
  if (text.starts_with("version https://git-lfs")) {
    throw CaseError("this is a Git LFS pointer; git lfs pull fetches the file");
  }
  text = to_standard(text);
  try {
    check_limits(text);
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // Without the library's own code: "[json.exception.parse_error.101] parse error at line 1..."
    constexpr size_t longest = 400;
    const std::string_view message = error.what();
    throw CaseError(
        fmt::format("not valid JSON: {}", message.substr(message.find(' ') + 1, longest)));
  }
}

std::string to_text(const Json& json) { return broken_into_lines(json, "", 0) + "\n"; }

Json to_json(const Node& plain) {
  switch (plain.kind) {
    case Kind::integer:
      return plain.value;
    case Kind::real:
      return plain.real;
    case Kind::flag:
      return plain.value != 0;
    case Kind::text:
      return plain.text;
    default:
      break;
  }
  Json json = plain.is_list() ? Json::array() : Json::object();
  for (const Node& child : plain.children) {
    (plain.is_list() ? json.emplace_back() : json[child.name]) = to_json(child);
  }
  return json;
}

Node to_tree(const Json& json, const std::string& place) {
  try {
    return tree_of(json);
  } catch (const CaseError& error) {
    throw CaseError(place + error.what());
  }
}

}  // namespace sf::runner
