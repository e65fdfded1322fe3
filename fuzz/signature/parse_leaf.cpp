// The syntax of one leaf of the tree of arguments.
#include <fmt/ranges.h>

#include <array>

#include "fuzz/engine/text.h"
#include "fuzz/signature/scanner.h"

namespace sf::signature {
namespace {

using Part = Sequences::Part;

/// In the order of Invariant, from `probabilities` on.
constexpr std::array<std::string_view, 5> invariant_words = {"probabilities", "sorted", "unit",
                                                             "rotation", "spd"};

bool read_scalar(Scanner& scanner, Parameter& parameter) {
  if (auto first = scanner.take_constant()) {
    parameter.kind = ArgumentKind::choice;
    parameter.options = read_options(scanner, *std::move(first));
    return true;
  }
  const size_t place = scanner.place();
  for (const auto& [word, kind] : {std::pair{"int", ArgumentKind::integer},
                                   {"float", ArgumentKind::real},
                                   {"bool", ArgumentKind::boolean}}) {
    if (!scanner.take(word)) continue;
    if (scanner.take_opening("|", "None"))
      scanner.fail(place, fmt::format("what may be None is written optional[{}]", word));
    if (!scanner.sees("[") && !scanner.sees("|")) {
      parameter.kind = kind;
      return true;
    }
    scanner.go_to(place);
  }
  if (scanner.sees("str")) scanner.reject("a type", R"(list the strings, as in "mean"|"sum")");
  return false;
}

bool read_lengths(Scanner& scanner, Parameter& parameter) {
  const size_t place = scanner.place();
  if (!scanner.take("lengths")) return false;
  parameter.sequences = {.part = Part::lengths};
  parameter.type = {.dtypes = {{i64}}, .axes = read_axes(scanner), .place = place};
  const std::vector<Axis>& axes = parameter.type.axes;
  if (axes.size() != 1 || !axes[0].size || axes[0].may_broadcast)
    scanner.fail(place, "lengths have one axis, as in lengths[B] in 1..L");
  return true;
}

/// The resolver adds the axis that comes from the lengths.
bool read_derived(Scanner& scanner, Parameter& parameter) {
  const size_t place = scanner.place();
  for (const auto& [word, part] : {std::pair{"mask", Part::mask},
                                   {"offsets", Part::offsets},
                                   {"sum", Part::total},
                                   {"max", Part::longest},
                                   {"min", Part::shortest}}) {
    if (!scanner.take_opening(word, "(")) continue;
    parameter.sequences = {.part = part, .name = scanner.name("the name of some lengths")};
    parameter.type.place = place;
    if (part == Part::mask) {
      if (!scanner.take(",")) scanner.reject("\",\"", "a mask has a size too: mask(n, L)");
      parameter.type.axes.push_back({scanner.formula()});
      parameter.type.dtypes = {{boolean}};
    } else if (part == Part::offsets) {
      parameter.type.dtypes = {{i32}};
    } else {
      parameter.kind = ArgumentKind::integer;
    }
    scanner.expect(")");
    return true;
  }
  return false;
}

void read_ignored_label(Scanner& scanner, Parameter& parameter) {
  const size_t place = scanner.place();
  const std::optional<detail::Constant> label = scanner.take_constant();
  if (!label || !std::holds_alternative<int64_t>(*label))
    scanner.fail(place, "expected one integer, as in 0..<C or -100");
  if (!parameter.holds_tensors() || parameter.sequences)
    scanner.fail(place, "only a tensor of labels can have a value beside its range");
  parameter.ignored = std::get<int64_t>(*label);
}

void read_range(Scanner& scanner, size_t place, Parameter& parameter, ArgumentKind kind) {
  if (parameter.values || parameter.takes_any_value || kind == ArgumentKind::choice ||
      parameter.is_derived()) {
    scanner.fail(place, parameter.path + " has a range already");
  }
  if (kind == ArgumentKind::boolean) scanner.fail(place, "a bool takes no range");
  parameter.takes_any_value = !parameter.sequences && scanner.take("any");
  if (!parameter.takes_any_value) parameter.values = read_bounds(scanner);
  if (parameter.values && scanner.take("or")) read_ignored_label(scanner, parameter);
  if (scanner.sees("|")) scanner.reject("\";\"", "a choice needs no type, as in k: 16|32|64");
}

void read_conversion(Scanner& scanner, size_t place, Parameter& parameter) {
  if (!parameter.sequences) scanner.fail(place, "\"as\" is for lengths, masks and offsets");
  const std::optional<ElementType> first = scanner.take_dtype();
  if (!first) scanner.reject("a dtype");
  parameter.type.dtypes = read_dtypes(scanner, *first);
  for (const ElementType type : parameter.type.dtypes) {
    if (type.is_complex) scanner.fail(place, parameter.path + " cannot be complex");
    if (!parameter.is(Part::mask) && type.dtype != i32 && type.dtype != i64)
      scanner.fail(place, "lengths and offsets are i32 or i64");
  }
}

/// False if `word` is no modifier of tensors.
bool read_tensor_modifier(Scanner& scanner, size_t place, const std::string& word,
                          Parameter& parameter) {
  const auto* const invariant = std::ranges::find(invariant_words, word);
  if (word == "as") {
    read_conversion(scanner, place, parameter);
  } else if (word == "left" || word == "inverted") {
    if (!parameter.sequences || !parameter.is(Part::mask))
      scanner.fail(place, fmt::format("\"{}\" is for a mask(n, L)", word));
    (word == "left" ? parameter.sequences->is_left_padded : parameter.sequences->is_inverted) =
        true;
  } else if (word == "contiguous") {
    parameter.is_contiguous = true;
  } else if (word != "grad" && invariant == invariant_words.end()) {
    return false;
  } else if (parameter.sequences) {
    scanner.fail(place, fmt::format("\"{}\" is not for lengths, masks or offsets", word));
  } else if (word == "grad") {
    parameter.requires_grad = true;
  } else {
    if (parameter.invariant != Invariant::none)
      scanner.fail(place,
                   "a tensor takes one of " + fmt::to_string(fmt::join(invariant_words, ", ")));
    parameter.invariant = static_cast<Invariant>(static_cast<int>(Invariant::probabilities) +
                                                 (invariant - invariant_words.begin()));
  }
  return true;
}

}  // namespace

void read_leaf(Scanner& scanner, Parameter& parameter) {
  if (!read_scalar(scanner, parameter) && !read_lengths(scanner, parameter) &&
      !read_derived(scanner, parameter)) {
    parameter.type = read_type(scanner);
  }
}

void read_modifiers(Scanner& scanner, Parameter& parameter) {
  while (!scanner.word().empty()) {
    const size_t place = scanner.place();
    const std::string word = scanner.name("in, grad or contiguous");
    if (word == "in") {
      read_range(scanner, place, parameter,
                 parameter.kind == ArgumentKind::list ? parameter.element : parameter.kind);
    } else if (word == "where" || word == "let" || scanner.sees(":")) {
      scanner.fail(place, "expected \";\" before this clause, or \",\" before this key");
    } else if (read_tensor_modifier(scanner, place, word, parameter)) {
      if (!parameter.holds_tensors())
        scanner.fail(place, fmt::format("\"{}\" is for tensors", word));
    } else if (scanner.sees("in")) {
      scanner.fail(place, "expected \";\" before this clause");
    } else {
      std::vector<std::string> words = {"in", "grad", "contiguous", "as", "left", "inverted"};
      words.insert(words.end(), invariant_words.begin(), invariant_words.end());
      scanner.fail(place,
                   fmt::format("no modifier \"{}\"; {}", word, engine::suggest(word, words)));
    }
  }
  if (scanner.sees("|")) scanner.reject("\";\"", "what may be None is written optional[f32[B]]");
}

}  // namespace sf::signature
