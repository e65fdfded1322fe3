#include "fuzz/engine/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>
#include <span>

#include "fuzz/engine/text.h"

namespace sf::engine {

namespace {

using Term = Expression::Term;
using Value = std::optional<int64_t>;
using Operators = std::vector<std::string_view>;

struct Level {
  Operators operators;
  bool is_prefix = false;
};

/// Loosest first. Within a level, an operator comes before any that is its prefix.
const std::array<Level, 7>& levels() {
  static const std::array<Level, 7> table = {
      Level{{"or"}},          Level{{"and"}},
      Level{{"not"}, true},   Level{{"==", "!=", "<=", ">=", "<", ">"}},
      Level{{"+", "-"}},      Level{{"*", "//", "%"}},
      Level{{"-", "+"}, true}};
  return table;
}

class Parser : Tokens {
 public:
  Parser(std::string_view text, std::vector<std::string>& names) : Tokens(text), names_(names) {}

  Term part(size_t& position, Expression::Grammar grammar) {
    constexpr size_t level_of_sums = 4;
    next_ = position;
    Term term = at_level(grammar == Expression::Grammar::logic ? 0 : level_of_sums);
    if (rest().find_first_of(grammar == Expression::Grammar::logic ? "&|!=/" : "/") == 0)
      reject("an operator");
    position = token_end_;
    return term;
  }

  Term whole() {
    constexpr size_t max_size = 1 << 14;
    if (text_.size() > max_size) fail(fmt::format("longer than {} bytes", max_size));
    Term term = at_level(0);
    if (!rest().empty()) reject("an operator");
    return term;
  }

 private:
  /// The ".0" of "3.0". The two dots of a range are no part of a number.
  void skip_zero_fraction() {
    const std::string_view ahead = text_.substr(next_);
    if (!ahead.starts_with(".0")) return;
    const size_t end = std::min(ahead.find_first_not_of('0', 1), ahead.size());
    if (end == ahead.size() || !is_word_letter(ahead[end])) advance(end);
  }

  std::optional<std::string_view> take_one_of(const Operators& tokens) {
    for (const std::string_view token : tokens) {
      if (take(token)) return token;
    }
    return std::nullopt;
  }

  Term nested(size_t level) {
    constexpr int max_nesting = 64;
    if (++nesting_ > max_nesting) fail(fmt::format("nested over {} deep", max_nesting));
    Term term = at_level(level);
    --nesting_;
    return term;
  }

  Term at_level(size_t level) {
    if (level == levels().size()) return atom();
    const Level& here = levels().at(level);
    Term run;
    if (here.is_prefix) {
      const auto prefix = take_one_of(here.operators);
      if (!prefix) return at_level(level + 1);
      run.operators.push_back(*prefix);
      run.operands.push_back(nested(level));
      return run;
    }
    run.operands.push_back(at_level(level + 1));
    while (const auto infix = take_one_of(here.operators)) {
      run.operators.push_back(*infix);
      run.operands.push_back(at_level(level + 1));
    }
    if (run.operators.empty()) return std::move(run.operands[0]);
    return run;
  }

  Term atom() {
    if (take("(")) {
      Term inner = nested(0);
      if (!take(")")) reject("\")\"");
      return inner;
    }
    const std::string_view token = word();
    if (token.empty() || token == "and" || token == "or" || token == "not") {
      reject("a number, a name or \"(\"");
    }
    Term term;
    const bool is_number = std::isdigit(static_cast<unsigned char>(token[0])) != 0;
    if (is_number) {
      const auto [end, error] = std::from_chars(token.begin(), token.end(), term.number);
      if (error != std::errc() || end != token.end()) {
        fail(fmt::format("\"{}\" is not a 64-bit integer", token));
      }
    } else if (token == "True" || token == "False") {
      term.number = token == "True" ? 1 : 0;
    } else {
      term.name = name();
      if (std::ranges::count(names_, term.name) == 0) names_.push_back(term.name);
      return term;
    }
    advance(token.size());
    if (is_number) skip_zero_fraction();
    return term;
  }

  /// `sum(n)` is the name `sum_n`, and so for `min` and `max`.
  std::string name() {
    std::string text(word());
    advance(text.size());
    if ((text != "sum" && text != "min" && text != "max") || !take("(")) return text;
    const std::string_view lengths = word();
    if (lengths.empty()) reject("the name of some lengths");
    advance(lengths.size());
    if (!take(")")) reject(fmt::format("\")\", since {} takes the name of some lengths", text));
    return fmt::format("{}_{}", text, lengths);
  }

  [[noreturn]] void reject(std::string_view expected) {
    constexpr std::array<std::pair<char, std::string_view>, 5> python_spellings = {
        {{'&', "and"}, {'|', "or"}, {'!', "not"}, {'=', "=="}, {'/', "//"}}};
    std::string cause = unexpected(expected);
    for (const auto& [letter, spelling] : python_spellings) {
      if (rest().starts_with(letter)) cause += fmt::format("; did you mean \"{}\"?", spelling);
    }
    fail(cause);
  }

  [[noreturn]] void fail(const std::string& cause) const { throw ExpressionError(next_, cause); }

  std::vector<std::string>& names_;
  int nesting_ = 0;
};

Value arithmetic(std::string_view op, __int128_t a, __int128_t b) {
  __int128_t result = 0;
  if (op == "+") {
    result = a + b;
  } else if (op == "-") {
    result = a - b;
  } else if (op == "*") {
    result = a * b;
  } else {
    if (b == 0) return std::nullopt;
    const __int128_t floor = (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    result = op == "//" ? floor : a - (floor * b);
  }
  const auto narrow = static_cast<int64_t>(result);
  return narrow == result ? Value(narrow) : std::nullopt;
}

std::optional<bool> comparison(std::string_view op, int64_t a, int64_t b) {
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "<") return a < b;
  if (op == "<=") return a <= b;
  if (op == ">") return a > b;
  if (op == ">=") return a >= b;
  return std::nullopt;
}

Value value_of(const Term& term, const Dims& dims) {
  if (term.operands.empty()) return term.name.empty() ? term.number : find_dim(dims, term.name);
  Value left = value_of(term.operands[0], dims);
  if (left && term.operands.size() == 1) {
    if (term.operators[0] == "not") return *left == 0 ? 1 : 0;
    return arithmetic(term.operators[0], 0, *left);
  }
  for (size_t i = 1; left && i < term.operands.size(); ++i) {
    const std::string_view op = term.operators[i - 1];
    if ((op == "or" && *left != 0) || (op == "and" && *left == 0)) break;
    const Value right = value_of(term.operands[i], dims);
    if (!right || op == "or" || op == "and") {
      left = right;
    } else if (const auto verdict = comparison(op, *left, *right)) {
      if (!*verdict || i + 1 == term.operands.size()) return *verdict ? 1 : 0;
      left = right;
    } else {
      left = arithmetic(op, *left, *right);
    }
  }
  return left;
}

}  // namespace

size_t Tokens::place() { return next_ = past_blanks(text_, next_); }

std::string_view Tokens::word() {
  const std::string_view ahead = rest();
  return ahead.substr(0, std::ranges::find_if_not(ahead, is_word_letter) - ahead.begin());
}

bool Tokens::sees(std::string_view token) {
  return is_word_letter(token.back()) ? word() == token : rest().starts_with(token);
}

bool Tokens::take(std::string_view token) {
  if (!sees(token)) return false;
  advance(token.size());
  return true;
}

std::string Tokens::unexpected(std::string_view what) {
  if (at_end()) return fmt::format("expected {}, found the end", what);
  if (static_cast<unsigned char>(rest()[0]) >= 0x80U)
    return fmt::format("expected {}, found a character that is not ASCII", what);
  return fmt::format("expected {}, found \"{}\"", what,
                     word().empty() ? rest().substr(0, 1) : word());
}

ExpressionError::ExpressionError(size_t position, const std::string& cause)
    : std::runtime_error(fmt::format("column {}: {}", position + 1, cause)),
      position(position),
      cause(cause) {}

Expression::Expression(std::string_view text, size_t& position, Grammar grammar) {
  const size_t start = position;
  root_ = std::make_shared<Term>(Parser(text, names_).part(position, grammar));
  text_ = text.substr(start, position - start);
}

Expression::Expression(std::string text)
    : text_(std::move(text)), root_(std::make_shared<Term>(Parser(text_, names_).whole())) {}

std::optional<int64_t> Expression::evaluate(const Dims& dims) const {
  return value_of(*root_, dims);
}

}  // namespace sf::engine
