#include "fuzz/store/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <vector>

namespace sf::store {
namespace {

using engine::CaseError;
using engine::Kind;
using engine::Node;

constexpr size_t line_width = 100;

std::string scalar_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// With `indent` as npos, all on one line.
std::string text_of(const Json& json, size_t indent, size_t column) {
  if (!json.is_structured()) return scalar_text(json);
  const bool one_line = indent == std::string::npos;
  if (!one_line) {
    std::string line = text_of(json, std::string::npos, 0);
    const bool is_row = json.is_array() && std::ranges::none_of(json, &Json::is_structured);
    if (column + line.size() < line_width || is_row) return line;
  }
  const size_t inner = one_line ? indent : indent + 2;
  std::string text = json.is_object() ? "{" : "[";
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (item != json.begin()) text += one_line ? ", " : ",";
    if (!one_line) text += "\n" + std::string(inner, ' ');
    const std::string key = json.is_object() ? scalar_text(item.key()) + ": " : "";
    text += key + text_of(*item, inner, one_line ? 0 : inner + key.size());
  }
  if (!one_line) text += "\n" + std::string(indent, ' ');
  return text + (json.is_object() ? "}" : "]");
}

}  // namespace

Json parse_json(std::string_view text) {
  constexpr int max_nesting = 200;
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > max_nesting) throw CaseError(fmt::format("nested over {} deep", max_nesting));
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
      throw CaseError(fmt::format("the key {} appears twice in one object", scalar_text(value)));
    }
    return true;
  };
  try {
    return Json::parse(text, check);
  } catch (const Json::exception& error) {
    // Without the library's own code: "[json.exception.parse_error.101] parse error at line 1..."
    const std::string_view message = error.what();
    throw CaseError("not valid JSON: " + std::string(message.substr(message.find(' ') + 1)));
  }
}

std::string to_text(const Json& json) { return text_of(json, 0, 0) + "\n"; }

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
  if (json.is_null()) throw CaseError(place + ": null is no value; leave the draw out instead");
  if (json.is_boolean()) return {.kind = Kind::flag, .value = json.get<bool>() ? 1 : 0};
  if (json.is_string()) return {.kind = Kind::text, .text = json.get<std::string>()};
  const bool too_large =
      json.is_number_unsigned() && json.get<uint64_t>() > std::numeric_limits<int64_t>::max();
  if (json.is_number_float() || too_large) return {.kind = Kind::real, .real = json.get<double>()};
  if (json.is_number()) return {.kind = Kind::integer, .value = json.get<int64_t>()};

  Node node{.kind = json.is_array() ? Kind::list : Kind::group};
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_array()) {
      node.children.push_back(to_tree(*item, fmt::format("{}[{}]", place, node.length())));
    } else {
      node.children.push_back(to_tree(*item, place + "." + item.key()));
      node.children.back().name = item.key();
    }
  }
  return node;
}

}  // namespace sf::store
