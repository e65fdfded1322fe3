// The syntax of the tree of arguments: optionals, lists, tuples and dicts.
#include <map>

#include "fuzz/signature/scanner.h"

namespace sf::signature {
namespace {

constexpr int max_depth = 16;

bool is_identifier(std::string_view text) {
  return !text.empty() && !engine::is_digit(text[0]) &&
         std::ranges::all_of(text, engine::is_word_letter);
}

/// A list holds scalars as arrays with no axis, so that they are drawn and cut with its tensors.
void move_into_list(Parameter& parameter) {
  parameter.element = std::exchange(parameter.kind, ArgumentKind::list);
  if (parameter.element == ArgumentKind::tensor) return;
  parameter.is_contiguous = true;
  parameter.type.dtypes = {{parameter.element == ArgumentKind::real      ? f64
                            : parameter.element == ArgumentKind::boolean ? boolean
                                                                         : i64}};
  if (parameter.element != ArgumentKind::choice) return;
  parameter.values = {0.0, static_cast<double>(parameter.options.size() - 1)};
  parameter.invariant = Invariant::fixed;
}

}  // namespace

/// Where in an argument a type stands.
struct FormReader::Position {
  std::string name;
  std::string long_name;
  std::string path;
  size_t place = 0;
  /// Empty outside a list.
  std::string list_name;
  std::string path_in_element;
  std::vector<size_t> conditions;
  int depth = 0;

  Position inside() const {
    Position at = *this;
    ++at.depth;
    return at;
  }

  Position of_last_child(const Form& container, size_t child_place) const {
    const size_t child = container.children.size() - 1;
    const std::string& key = container.children[child].key;
    Position at = inside();
    at.place = child_place;
    at.long_name += "_" + (is_identifier(key) ? key : std::to_string(child));
    at.name = is_identifier(key) ? key : at.long_name;
    (list_name.empty() ? at.path : at.path_in_element) += step_to(container, child);
    return at;
  }
};

Form FormReader::argument(const std::string& name, size_t place) {
  Form whole = form({.name = name, .long_name = name, .path = name, .place = place});
  whole.key = name;
  return whole;
}

void FormReader::settle_names() {
  std::map<std::string, int> uses;
  for (const Parameter& parameter : signature_.parameters) ++uses[parameter.name];
  for (size_t index = 0; index < long_names_.size(); ++index) {
    std::string& name = signature_.parameters[index].name;
    if (uses[name] > 1) name = long_names_[index];
  }
}

size_t FormReader::add(const Position& at, Parameter parameter) {
  parameter.name = at.name;
  parameter.place = at.place;
  parameter.path = at.path;
  parameter.path_in_element = at.path_in_element;
  parameter.list_name = at.list_name;
  parameter.conditions = at.conditions;
  signature_.parameters.push_back(std::move(parameter));
  long_names_.push_back(at.long_name);
  return long_names_.size() - 1;
}

Form FormReader::form(const Position& at) {
  if (at.depth > max_depth)
    scanner_.fail(scanner_.place(), fmt::format("nested over {} deep", max_depth));
  if (scanner_.take_opening("optional", "[") || scanner_.take_opening("Optional", "["))
    return optional(at);
  if (scanner_.sees("list") || scanner_.sees("List")) return list(at);
  if (scanner_.take("{")) return container(at, Form::Kind::dict, "}");
  if (scanner_.take("(")) return container(at, Form::Kind::tuple, ")");
  if (scanner_.take("[")) return container(at, Form::Kind::fixed_list, "]");

  const size_t place = scanner_.place();
  Parameter parameter;
  read_leaf(scanner_, parameter);
  if (!at.list_name.empty()) {
    if (parameter.sequences) scanner_.fail(place, "a list holds no lengths, masks or offsets");
    move_into_list(parameter);
  }
  const size_t leaf = add(at, std::move(parameter));
  read_modifiers(scanner_, signature_.parameters[leaf]);
  return {.leaf = leaf};
}

Form FormReader::optional(const Position& at) {
  const size_t flag = add({.name = "has_" + at.name,
                           .long_name = "has_" + at.long_name,
                           .path = "has_" + at.long_name,
                           .place = at.place},
                          {.kind = ArgumentKind::boolean});
  Position inner = at.inside();
  inner.conditions.push_back(flag);
  const Form whole{.kind = Form::Kind::optional, .leaf = flag, .children = {form(inner)}};
  scanner_.expect("]");
  read_outer_modifiers(whole);
  return whole;
}

Form FormReader::list(const Position& at) {
  const size_t place = scanner_.place();
  if (!at.list_name.empty())
    scanner_.fail(place, "a list cannot hold a list; for a fixed number of elements, write [A, B]");
  if (std::ranges::count(signature_.parameters, at.long_name, &Parameter::list_name) > 0)
    scanner_.fail(at.place, at.long_name + " names two lists");
  scanner_.name("list");
  scanner_.expect("[");
  Position inner = at.inside();
  inner.list_name = at.long_name;
  const size_t first = signature_.parameters.size();
  Form whole{.kind = Form::Kind::list, .children = {form(inner)}};
  std::optional<Formula> length;
  if (scanner_.take(",")) length = scanner_.formula();
  scanner_.expect("]");
  bool has_leaf = false;
  for (size_t index = first; index < signature_.parameters.size(); ++index) {
    if (signature_.parameters[index].kind != ArgumentKind::list) continue;
    signature_.parameters[index].length = length;
    whole.leaf = index;
    has_leaf = true;
  }
  if (!has_leaf) scanner_.fail(place, "this list's elements hold nothing");
  read_outer_modifiers(whole);
  return whole;
}

Form FormReader::container(const Position& at, Form::Kind kind, std::string_view closing) {
  Form whole{.kind = kind};
  while (!scanner_.take(closing)) {
    const size_t place = scanner_.place();
    std::string key;
    if (kind == Form::Kind::dict) {
      const std::optional<std::string> quoted = scanner_.take_text();
      key = quoted ? *quoted : scanner_.name("a key, as in {ids: i64[B,L]}");
      if (key.find('\'') != std::string::npos) scanner_.fail(place, "a key can hold no quote");
      if (std::ranges::count(whole.children, key, &Form::key) > 0)
        scanner_.fail(place, fmt::format("the dict has the key \"{}\" already", key));
      scanner_.expect(":");
    } else if (scanner_.word().size() == 1 && scanner_.word()[0] >= 'A' &&
               scanner_.take_opening(scanner_.word(), ",")) {
      scanner_.fail(place, "a tensor's sizes come after its dtype, as in f32[B,C]");
    }
    whole.children.push_back({.key = key});
    whole.children.back() = form(at.of_last_child(whole, place));
    whole.children.back().key = key;
    if (!scanner_.take(",") && !scanner_.sees(closing))
      scanner_.reject(fmt::format(R"("," or "{}")", closing));
  }
  read_outer_modifiers(whole);
  return whole;
}

/// As in `list[f32[~L]] grad`.
void FormReader::read_outer_modifiers(const Form& form) {
  if (form.kind == Form::Kind::leaf)
    return read_modifiers(scanner_, signature_.parameters[form.leaf]);
  if (form.kind == Form::Kind::optional || form.kind == Form::Kind::list)
    return read_outer_modifiers(form.children[0]);
  if (scanner_.sees("in") || scanner_.sees("grad") || scanner_.sees("contiguous"))
    scanner_.fail(scanner_.place(), "this goes after each type inside the dict or tuple");
}

}  // namespace sf::signature
