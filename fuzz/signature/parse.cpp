// The syntax of signatures.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "fuzz/engine/text.h"
#include "fuzz/signature/resolve.h"
#include "fuzz/tensor/tensor.h"

namespace sf::signature {
namespace {

using engine::is_digit;

class Scanner : public engine::Tokens {
 public:
  explicit Scanner(std::string_view text) : Tokens(text) {
    constexpr size_t max_size = 1 << 14;
    if (text.size() > max_size) {
      throw runner::InputError(
          fmt::format("the signature has {} bytes, and the limit is {}", text.size(), max_size));
    }
  }

  void expect(std::string_view token) {
    if (!take(token)) reject(fmt::format("\"{}\"", token));
  }

  /// Takes a word that can be a name, or says that `what` was expected.
  std::string name(std::string_view what) {
    const std::string_view token = word();
    if (token.empty() || is_digit(token[0])) reject(what);
    next_ += token.size();
    return std::string(token);
  }

  std::optional<DType> take_dtype() {
    const size_t start = place();
    take("torch.");
    const std::optional<DType> dtype = tensor::dtype_named(word());
    next_ = dtype ? place() + word().size() : start;
    return dtype;
  }

  /// A number with a point or an exponent, or an infinity.
  std::optional<double> take_real() {
    const size_t start = place();
    const double sign = take("-") ? -1 : 1;
    if (take("inf")) return sign * HUGE_VAL;
    const std::string_view ahead = rest().substr(0, rest().find(".."));
    double value = 0;
    const auto [end, error] = std::from_chars(ahead.begin(), ahead.end(), value);
    const std::string_view number(ahead.begin(), end);
    const bool is_real = !number.empty() && (is_digit(number[0]) || number[0] == '.') &&
                         !std::ranges::all_of(number, is_digit);
    if (is_real && error != std::errc()) fail(start, "this number does not fit a float64");
    next_ = is_real ? next_ + number.size() : start;
    return is_real ? std::optional(sign * value) : std::nullopt;
  }

  Formula formula(Expression::Grammar grammar = Expression::Grammar::arithmetic) {
    const size_t start = place();
    try {
      return {.expression = Expression(text_, next_, grammar), .place = start};
    } catch (const engine::ExpressionError& error) {
      fail(error.position, error.cause);
    }
  }

  [[noreturn]] void reject(std::string_view expected, std::string_view hint = {}) {
    fail(place(), fmt::format("{}{}{}", unexpected(expected), hint.empty() ? "" : "; ", hint));
  }

  [[noreturn]] void fail(size_t place, const std::string& cause) const {
    throw SignatureError(text_, place, cause);
  }
};

/// The rest of `f32|f16`.
std::vector<DType> read_dtypes(Scanner& scanner, DType first) {
  std::vector<DType> dtypes{first};
  while (scanner.take("|")) {
    const std::optional<DType> next = scanner.take_dtype();
    if (!next) scanner.reject("a dtype", engine::suggest(scanner.word(), tensor::dtype_names()));
    if (std::ranges::count(dtypes, *next) == 0) dtypes.push_back(*next);
  }
  return dtypes;
}

std::vector<Axis> read_axes(Scanner& scanner) {
  if (!scanner.take("[")) scanner.reject("\"[\"", "a tensor is f32[B,C], or f32[] with no axis");
  std::vector<Axis> axes;
  while (!scanner.take("]")) {
    const size_t place = scanner.place();
    if (scanner.take("...")) {
      if (std::ranges::any_of(axes, [](const Axis& axis) { return !axis.size; })) {
        scanner.fail(place, "a shape can have \"...\" only once");
      }
      axes.emplace_back();
    } else {
      if (scanner.sees("*") || scanner.sees("..")) {
        scanner.reject("a size", "\"...\" stands for any leading axes");
      }
      const bool is_ragged = scanner.take("~");
      // As names they would tie together axes that were meant to be free.
      if (scanner.sees("_") || scanner.sees("None") || scanner.sees("Any")) {
        scanner.reject("a size", "give each axis a name of its own, as in f32[B,H,W]");
      }
      Formula size = scanner.formula();
      if (is_ragged && size.expression.names().empty()) {
        scanner.fail(place, "\"~\" goes before a name, as in ~L");
      }
      axes.push_back({.size = std::move(size), .is_ragged = is_ragged});
    }
    if (!scanner.take(",") && !scanner.sees("]")) {
      scanner.reject(R"("," or "]")", scanner.sees("..")
                                          ? "name the size, and bound it with a clause: N in 1..8"
                                          : "");
    }
  }
  return axes;
}

TensorType read_type(Scanner& scanner) {
  TensorType type{.place = scanner.place()};
  if (const auto first = scanner.take_dtype()) {
    type.dtypes = read_dtypes(scanner, *first);
  } else {
    type.dtype_name = scanner.name("a type such as f32[B,C], list[f32[~L], N] or int");
    if (!scanner.sees("[")) {
      std::vector<std::string> types = tensor::dtype_names();
      types.insert(types.end(), {"int", "float", "list"});
      scanner.fail(type.place, fmt::format("no type \"{}\"; {}", type.dtype_name,
                                           engine::suggest(type.dtype_name, types)));
    }
  }
  type.axes = read_axes(scanner);
  return type;
}

Bound read_bound(Scanner& scanner) {
  if (const auto real = scanner.take_real()) return *real;
  return scanner.formula();
}

Bounds read_bounds(Scanner& scanner) {
  constexpr std::string_view hint = "a range is 1..8, or 0..<8 without its end";
  if (scanner.sees("[") || scanner.sees("range")) scanner.reject("a range", hint);
  Bounds bounds{.place = scanner.place()};
  bounds.lo = read_bound(scanner);
  bounds.excludes_hi = scanner.take("..<");
  if (!bounds.excludes_hi && (scanner.sees("...") || !scanner.take(".."))) {
    scanner.reject(R"(".." or "..<")", hint);
  }
  bounds.hi = read_bound(scanner);
  return bounds;
}

void read_kind(Scanner& scanner, Parameter& parameter) {
  const size_t place = scanner.place();
  for (const auto& [word, kind] : {std::pair{"int", ArgumentKind::integer},
                                   {"float", ArgumentKind::real},
                                   {"bool", ArgumentKind::boolean}}) {
    if (!scanner.take(word)) continue;
    if (!scanner.sees("[") && !scanner.sees("|")) {
      parameter.kind = kind;
      return;
    }
    scanner.go_to(place);
  }
  if (!scanner.take("list") && !scanner.take("List")) {
    parameter.type = read_type(scanner);
    return;
  }
  parameter.kind = ArgumentKind::list;
  scanner.expect("[");
  if (scanner.sees("list") || scanner.sees("int") || scanner.sees("float")) {
    scanner.reject("a tensor type", "a list holds tensors, as in list[f32[~L], N]");
  }
  parameter.type = read_type(scanner);
  if (scanner.take(",")) parameter.length = scanner.formula();
  if (!scanner.take("]")) {
    scanner.reject("\"]\"", "a range, grad and contiguous go after the list");
  }
}

void read_modifiers(Scanner& scanner, Parameter& parameter) {
  const bool is_scalar =
      parameter.kind != ArgumentKind::tensor && parameter.kind != ArgumentKind::list;
  while (!scanner.word().empty()) {
    const size_t place = scanner.place();
    const std::string word = scanner.name("in, grad or contiguous");
    if (word == "in") {
      if (parameter.values || parameter.takes_any_value) {
        scanner.fail(place, parameter.name + " has a range already");
      }
      if (parameter.kind == ArgumentKind::boolean) scanner.fail(place, "a bool takes no range");
      parameter.takes_any_value = scanner.take("any");
      if (!parameter.takes_any_value) parameter.values = read_bounds(scanner);
    } else if (word == "grad" || word == "contiguous") {
      if (is_scalar) scanner.fail(place, fmt::format("\"{}\" is for tensors", word));
      (word == "grad" ? parameter.requires_grad : parameter.is_contiguous) = true;
    } else if (word == "where" || scanner.sees(":") || scanner.sees("in")) {
      scanner.fail(place, "expected \";\" before this clause");
    } else {
      scanner.fail(place, fmt::format("no modifier \"{}\"; {}", word,
                                      engine::suggest(word, {"in", "grad", "contiguous"})));
    }
  }
}

void read_clause(Scanner& scanner, Signature& signature, std::vector<RangeClause>& ranges) {
  if (scanner.take("where")) {
    signature.constraints.push_back(scanner.formula(Expression::Grammar::logic));
    if (scanner.sees(".")) scanner.fail(scanner.place(), "\"where\" works on integers alone");
    return;
  }
  const size_t place = scanner.place();
  std::string name = scanner.name("a name, as in x: f32[B,C]");
  if (scanner.take(":")) {
    Parameter parameter{.name = std::move(name), .place = place};
    read_kind(scanner, parameter);
    read_modifiers(scanner, parameter);
    signature.parameters.push_back(std::move(parameter));
  } else if (!scanner.take("in")) {
    const bool is_condition = scanner.sees("<") || scanner.sees(">") || scanner.sees("=") ||
                              scanner.sees("!") || scanner.sees("%");
    scanner.reject(R"(":" or "in")", is_condition ? "a condition starts with \"where\""
                                                  : "an argument has a name, as in x: f32[B,C]");
  } else if (const auto first = scanner.take_dtype()) {
    signature.dtype_names.push_back({std::move(name), place, read_dtypes(scanner, *first)});
  } else {
    ranges.push_back({std::move(name), place, read_bounds(scanner)});
  }
}

/// Whether another clause follows.
bool end_clause(Scanner& scanner) {
  if (!scanner.take(";") && !scanner.at_end()) {
    scanner.reject("\";\"", scanner.sees(",") ? "clauses are separated by \";\"" : "");
  }
  return !scanner.at_end();
}

}  // namespace

Signature parse(std::string text) {
  Signature signature{.text = std::move(text)};
  std::vector<RangeClause> ranges;
  Scanner scanner(signature.text);
  for (bool more = true; more; more = end_clause(scanner)) read_clause(scanner, signature, ranges);
  if (signature.parameters.empty()) scanner.fail(0, "no argument; one looks like x: f32[B,C]");
  resolve(signature, ranges);
  plan_draws(signature);
  settle_constraints(signature);
  return signature;
}

std::vector<TensorType> parse_results(std::string_view text, const Signature& signature) {
  std::vector<std::string> names;
  for (const Variable& variable : signature.variables) {
    if (variable.is_ragged) {
      names.insert(names.end(), {"min_" + variable.name, "max_" + variable.name});
    } else {
      names.push_back(variable.name);
    }
  }
  Scanner scanner(text);
  std::vector<TensorType> types;
  for (bool more = true; more; more = end_clause(scanner)) {
    const size_t place = scanner.place();
    TensorType& type = types.emplace_back(scanner.sees("[") ? TensorType{.axes = read_axes(scanner)}
                                                            : read_type(scanner));
    resolve_dtype(type, signature, text);
    for (const Axis& axis : type.axes) {
      if (!axis.size && !signature.leading_place) scanner.fail(place, "no argument has \"...\"");
      if (!axis.size) continue;
      for (const std::string& name : axis.size->expression.names()) {
        if (std::ranges::count(names, name) > 0) continue;
        scanner.fail(axis.size->place, fmt::format("the signature has no size \"{}\"; {}", name,
                                                   engine::suggest(name, names)));
      }
    }
  }
  return types;
}

}  // namespace sf::signature
