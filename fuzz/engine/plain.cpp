#include "fuzz/engine/plain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "fuzz/engine/text.h"

namespace sf::engine {
namespace {

Node plain_text(std::string_view text) { return {.kind = Kind::text, .text = std::string(text)}; }

Node plain_number(Number number) {
  if (const auto* integer = std::get_if<int64_t>(&number)) {
    return {.kind = Kind::integer, .value = *integer};
  }
  const double real = std::get<double>(number);
  if (std::isnan(real)) return plain_text("nan");
  if (std::isinf(real)) return plain_text(real > 0 ? "inf" : "-inf");
  return {.kind = Kind::real, .real = real};
}

Node plain_integers(const Shape& values) {
  Node list{.kind = Kind::list};
  for (const int64_t value : values) list.children.push_back(plain_number(value));
  return list;
}

void add(Node& group, std::string name, Node child) {
  child.name = std::move(name);
  group.children.push_back(std::move(child));
}

Node nested_values(const Shape& shape, size_t axis, const Number*& next) {
  if (axis == shape.size()) return plain_number(*next++);
  Node list{.kind = Kind::list};
  for (int64_t i = 0; i < shape[axis]; ++i) {
    list.children.push_back(nested_values(shape, axis + 1, next));
  }
  return list;
}

Node plain_fill(const Fill& fill) {
  Node recipe;
  if (fill.is_simplest()) return recipe;
  const int64_t count = element_count(fill.shape);
  const bool mostly_set = count <= 16 || 4 * std::ssize(fill.set) >= count;
  if (fill.pattern == Pattern::zeros && mostly_set) {
    std::vector<Number> values(static_cast<size_t>(count), fill.range.simplest());
    for (const Fill::Element& element : fill.set) values[element.position] = element.value;
    const Number* next = values.data();
    return nested_values(fill.shape, 0, next);
  }
  add(recipe, "fill", plain_text(pattern_names.at(static_cast<size_t>(fill.pattern))));
  if (fill.seed != 0) add(recipe, "seed", plain_number(fill.seed));
  if (!fill.origin.empty()) add(recipe, "origin", plain_integers(fill.origin));
  Node set{.kind = Kind::list};
  for (const Fill::Element& element : fill.set) {
    Node& entry = set.children.emplace_back();
    add(entry, "at", plain_integers(coordinates_of(element.position, fill.shape)));
    add(entry, "value", plain_number(element.value));
  }
  if (!set.children.empty()) add(recipe, "set", std::move(set));
  return recipe;
}

Node plain_draws(const Node& group) {
  Node plain;
  for (const Node& child : group.children) {
    // A tree is hard to read without its zeros.
    const bool is_link = child.kind == Kind::reference && child.value >= 0;
    if (is_link || !is_simplest(child)) add(plain, child.name, to_plain(child));
  }
  return plain;
}

bool is_bare(const Node& group) {
  if (group.children.size() != 1 || !group.children[0].name.empty()) return false;
  // Under an option, a bare false would read as the option's own absence.
  const Kind kind = group.children[0].kind;
  return group.kind != Kind::option || (kind != Kind::flag && kind != Kind::option);
}

std::string abridged(const std::string& text) {
  constexpr size_t longest = 200;
  return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

[[noreturn]] void reject(const std::string& place, const std::string& cause) {
  throw CaseError(place + ": " + cause);
}

Number read_number(const Node& node, const Range& range, const std::string& place) {
  if (const auto cause = why_outside(node, range)) reject(place, *cause);
  return range.clamp(*number_in(node));
}

void expect_list(const Node& node, int64_t length, const std::string& place) {
  if (node.kind != Kind::list || node.length() != length) {
    reject(place, fmt::format("expected a list of {}, found {}", length, what_is(node)));
  }
}

/// An error gathers its place on the way out, so that sound values pay nothing for it.
void read_values(const Node& node, size_t axis, Fill& fill) {
  if (axis == fill.shape.size()) {
    fill.set.push_back({std::ssize(fill.set), read_number(node, fill.range, "")});
    return;
  }
  expect_list(node, fill.shape[axis], "");
  for (size_t i = 0; i < node.children.size(); ++i) {
    try {
      read_values(node.children[i], axis + 1, fill);
    } catch (const CaseError& error) {
      throw CaseError(fmt::format("[{}]{}", i, error.what()));
    }
  }
}

/// One integer for each of `limits`, and below it.
Shape read_coordinates(const Node& node, const Shape& limits, const std::string& place) {
  expect_list(node, std::ssize(limits), place);
  Shape coordinates;
  for (size_t axis = 0; axis < limits.size(); ++axis) {
    coordinates.push_back(
        to_integer(read_number(node.children[axis], Range::integers(0, limits[axis] - 1),
                               fmt::format("{}[{}]", place, axis))));
  }
  return coordinates;
}

Pattern read_pattern(const Node& node) {
  if (node.kind != Kind::text) reject(".fill", "expected a pattern's name, found " + what_is(node));
  const auto* found = std::ranges::find(pattern_names, usual_spelling(node.text));
  if (found == pattern_names.end()) {
    reject(".fill", fmt::format("no pattern \"{}\"; {}", abridged(node.text),
                                suggest(node.text, {pattern_names.begin(), pattern_names.end()})));
  }
  return static_cast<Pattern>(found - pattern_names.begin());
}

void read_overrides(const Node& node, Fill& fill) {
  if (node.kind != Kind::list) reject(".set", "expected a list, found " + what_is(node));
  for (size_t i = 0; i < node.children.size(); ++i) {
    const std::string place = fmt::format(".set[{}]", i);
    const Node* at = node.children[i].child("at");
    const Node* value = node.children[i].child("value");
    if (at == nullptr || value == nullptr || node.children[i].length() != 2) {
      reject(place, R"(expected {"at": [index, ...], "value": number})");
    }
    fill.set.push_back({position_of(read_coordinates(*at, fill.shape, place + ".at"), fill.shape),
                        read_number(*value, fill.range, place + ".value")});
  }
}

void read_recipe(const Node& recipe, Fill& fill) {
  for (const Node& field : recipe.children) {
    if (field.name == "fill") {
      fill.pattern = read_pattern(field);
    } else if (field.name == "seed") {
      fill.seed = to_integer(read_number(field, Range::integers(0, max_fill_seed), ".seed"));
    } else if (field.name == "origin") {
      fill.origin = read_coordinates(field, Shape(fill.shape.size(), crop_end), ".origin");
    } else if (field.name == "set") {
      read_overrides(field, fill);
    } else {
      reject("." + field.name,
             "no such part of a recipe; " + suggest(field.name, {"fill", "seed", "origin", "set"}));
    }
  }
  if (fill.seed != 0 && !uses_seed(fill.pattern)) {
    reject(".seed", R"(this pattern takes no seed; add "fill": "uniform" for random values)");
  }
}

}  // namespace

Node to_plain(const Node& recorded) {
  switch (recorded.kind) {
    case Kind::option:
      if (recorded.value == 0) return {.kind = Kind::flag};
      [[fallthrough]];
    case Kind::group:
      return is_bare(recorded) ? to_plain(recorded.children[0]) : plain_draws(recorded);
    case Kind::list:
    case Kind::axes:
    case Kind::permutation: {
      Node list{.kind = Kind::list};
      for (const Node& element : recorded.children) list.children.push_back(to_plain(element));
      return list;
    }
    case Kind::flag:
      return {.kind = Kind::flag, .value = recorded.value};
    case Kind::choice:
    case Kind::text:
      return plain_text(recorded.text);
    case Kind::real:
      return plain_number(recorded.real);
    case Kind::array:
      return plain_fill(*recorded.fill);
    default:
      return plain_number(recorded.value);
  }
}

std::optional<Number> number_in(const Node& node) {
  using Limits = std::numeric_limits<double>;
  if (node.is_count() || node.kind == Kind::reference) return node.value;
  if (node.kind == Kind::real) return node.real;
  if (node.kind != Kind::text) return std::nullopt;
  const std::string word = usual_spelling(node.text);
  if (word == "nan") return Limits::quiet_NaN();
  if (word == "inf" || word == "infinity") return Limits::infinity();
  if (word == "-inf" || word == "-infinity") return -Limits::infinity();
  return std::nullopt;
}

std::optional<std::string> why_outside(const Node& node, const Range& range) {
  const std::optional<Number> number = number_in(node);
  if (!number) return "expected a number, found " + what_is(node);
  if (!range.holds(*number)) {
    return fmt::format("{} is not {} in {}", to_string(*number),
                       range.is_real ? "a number" : "an integer", to_string(range));
  }
  if (!range.is_real && node.kind == Kind::real && std::abs(node.real) >= 0x1p53) {
    return fmt::format("{} may have lost digits; write an int64 with no point and no exponent",
                       node.real);
  }
  return std::nullopt;
}

std::string what_is(const Node& node) {
  if (node.kind == Kind::text) return fmt::format("the text \"{}\"", abridged(node.text));
  if (node.kind == Kind::flag) return node.value != 0 ? "true" : "false";
  if (node.is_list()) return fmt::format("a list of {}", node.length());
  if (const auto number = number_in(node)) return "the number " + to_string(*number);
  return "an object";
}

Fill fill_from_plain(const Node& plain, const Shape& shape, const Range& range) {
  Fill fill{.shape = shape, .range = range};
  if (plain.kind == Kind::group) {
    read_recipe(plain, fill);
  } else {
    read_values(plain, 0, fill);
  }
  return refit(fill, shape, range);
}

}  // namespace sf::engine
