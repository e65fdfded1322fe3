#include "fuzz/corpus/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "fuzz/corpus/json_limits.h"

namespace sf::runner {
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

Json parse_json(std::string_view text) {
  check_json(text);
  return Json::parse(text);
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
  try {
    return tree_of(json);
  } catch (const CaseError& error) {
    throw CaseError(place + error.what());
  }
}

}  // namespace sf::runner
