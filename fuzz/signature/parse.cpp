// The clauses of a signature. scanner.h lists the parsers of their parts.
#include "fuzz/engine/large/large.h"
#include "fuzz/engine/text.h"
#include "fuzz/signature/resolve.h"
#include "fuzz/signature/scanner.h"

namespace sf::signature {
namespace {

/// What follows `C in`: dtypes, options or a range.
void read_domain(Scanner& scanner, std::string name, size_t place, Signature& signature,
                 std::vector<RangeClause>& ranges) {
  if (const auto first = scanner.take_dtype()) {
    signature.dtype_names.push_back({std::move(name), place, read_dtypes(scanner, *first)});
    return;
  }
  const size_t start = scanner.place();
  if (auto first = scanner.take_constant(); first && scanner.sees("|")) {
    ranges.push_back(
        {std::move(name), place, {.place = start}, read_options(scanner, *std::move(first))});
    return;
  }
  scanner.go_to(start);
  ranges.push_back({std::move(name), place, read_bounds(scanner)});
}

class ClauseReader {
 public:
  ClauseReader(Scanner& scanner, Signature& signature)
      : scanner_(scanner), signature_(signature), forms_(scanner, signature) {}

  void read() {
    if (scanner_.take("where")) return read_condition();
    size_t place = scanner_.place();
    if (scanner_.take("*")) return start_keywords(place);
    std::string name = scanner_.name("a name, as in x: f32[B,C]");
    if (name == "usually" && !scanner_.word().empty() && !scanner_.sees("in"))
      return read_usual_bound();
    const bool is_let = name == "let" && !scanner_.word().empty() && !scanner_.sees("in");
    if (is_let) {
      place = scanner_.place();
      name = scanner_.name("a name");
      if (!scanner_.sees(":")) scanner_.reject("\":\"");
    }
    if (scanner_.take(":")) {
      if (std::ranges::any_of(signature_.arguments,
                              [&](const auto& one) { return one.form.key == name; }))
        scanner_.fail(place, name + " names two things");
      const size_t first = signature_.parameters.size();
      signature_.arguments.push_back({forms_.argument(name, place), place, are_keywords_, !is_let});
      for (Parameter& leaf : std::span(signature_.parameters).subspan(first))
        leaf.is_passed = !is_let;
    } else if (scanner_.take("in")) {
      read_domain(scanner_, std::move(name), place, signature_, ranges_);
    } else {
      const bool is_condition = scanner_.sees("<") || scanner_.sees(">") || scanner_.sees("=") ||
                                scanner_.sees("!") || scanner_.sees("%");
      scanner_.reject(R"(":" or "in")", is_condition ? "a condition starts with \"where\""
                                                     : "an argument has a name, as in x: f32[B,C]");
    }
  }

  std::vector<RangeClause> finish() && {
    if (signature_.parameters.empty()) scanner_.fail(0, "no argument; one looks like x: f32[B,C]");
    forms_.settle_names();
    return std::move(ranges_);
  }

 private:
  void read_condition() {
    signature_.constraints.push_back(scanner_.formula(Expression::Grammar::logic));
    if (scanner_.sees(".")) scanner_.fail(scanner_.place(), "\"where\" works on integers alone");
  }

  /// A range or a condition that does not hold back a very large case.
  void read_usual_bound() {
    if (scanner_.take("where")) {
      read_condition();
      if (signature_.is_very_large) signature_.constraints.pop_back();
      return;
    }
    const size_t place = scanner_.place();
    std::string name = scanner_.name("a dim");
    if (!scanner_.take("in")) scanner_.reject(R"("in")", "as in usually L in 1..64");
    Bounds bounds = read_bounds(scanner_);
    if (signature_.is_very_large) bounds.hi = static_cast<double>(engine::very_large_max_size);
    ranges_.push_back({std::move(name), place, std::move(bounds)});
  }

  void start_keywords(size_t place) {
    if (std::exchange(are_keywords_, true)) scanner_.fail(place, "a signature has \"*\" only once");
  }

  Scanner& scanner_;
  Signature& signature_;
  FormReader forms_;
  std::vector<RangeClause> ranges_;
  bool are_keywords_ = false;
};

/// Whether another clause follows.
bool end_clause(Scanner& scanner) {
  if (!scanner.take(";") && !scanner.at_end()) {
    scanner.reject("\";\"", scanner.sees(",") ? "clauses are separated by \";\"" : "");
  }
  return !scanner.at_end();
}

}  // namespace

Signature parse(std::string text, bool is_very_large) {
  Signature signature{.text = std::move(text), .is_very_large = is_very_large};
  Scanner scanner(signature.text);
  ClauseReader clauses(scanner, signature);
  for (bool more = true; more; more = end_clause(scanner)) clauses.read();
  const std::vector<RangeClause> ranges = std::move(clauses).finish();
  resolve_leaves(signature);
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
    TensorType& type =
        types.emplace_back(scanner.sees("[") ? TensorType{.axes = read_axes(scanner, true)}
                                             : read_type(scanner, true));
    resolve_dtype(type, signature, text);
    for (const Axis& axis : type.axes) {
      if (!axis.size && !signature.leading_place) scanner.fail(place, "no argument has \"...\"");
      if (!axis.size || axis.is("_")) continue;
      if (axis.may_broadcast) scanner.fail(axis.size->place, "\"|1\" is for arguments");
      for (const std::string& name : axis.size->expression.names()) {
        if (std::ranges::count(names, name) > 0 || signature.lengths_behind(name)) continue;
        scanner.fail(axis.size->place, fmt::format("the signature has no size \"{}\"; {}", name,
                                                   engine::suggest(name, names)));
      }
    }
  }
  return types;
}

}  // namespace sf::signature
