// The words of a signature, and the parsers that its clauses share.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "fuzz/signature/signature.h"

namespace sf::signature {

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
    if (token.empty() || engine::is_digit(token[0])) reject(what);
    next_ += token.size();
    return std::string(token);
  }

  std::optional<ElementType> take_dtype() {
    const size_t start = place();
    take("torch.");
    const std::optional<ElementType> dtype = element_type_named(word());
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
    const bool is_real = !number.empty() && (engine::is_digit(number[0]) || number[0] == '.') &&
                         !std::ranges::all_of(number, engine::is_digit);
    if (is_real && error != std::errc()) fail(start, "this number does not fit a float64");
    next_ = is_real ? next_ + number.size() : start;
    return is_real ? std::optional(sign * value) : std::nullopt;
  }

  /// Takes `keyword` only if `bracket` follows, since it may be a name too.
  bool take_opening(std::string_view keyword, std::string_view bracket) {
    const size_t start = place();
    if (take(keyword) && take(bracket)) return true;
    go_to(start);
    return false;
  }

  /// In either kind of quotes.
  std::optional<std::string> take_text() {
    if (!sees("\"") && !sees("'")) return std::nullopt;
    const std::string_view ahead = rest();
    const auto* const end = std::find_if(ahead.begin() + 1, ahead.end(), [&](char letter) {
      return letter == ahead[0] || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
    });
    if (end == ahead.end() || *end != ahead[0])
      fail(place(), "this string needs its closing quote, and can hold no backslash or line break");
    advance(end - ahead.begin() + 1);
    return std::string(ahead.begin() + 1, end);
  }

  /// A number, a string, True, False or None.
  std::optional<detail::Constant> take_constant() {
    if (take("None")) return std::monostate{};
    if (take("True")) return true;
    if (take("False")) return false;
    if (auto text = take_text()) return *std::move(text);
    if (const auto real = take_real()) return *real;
    int64_t number = 0;
    const std::string_view ahead = rest();
    const auto [end, error] = std::from_chars(ahead.begin(), ahead.end(), number);
    if (error == std::errc::result_out_of_range) fail(place(), "this is not a 64-bit integer");
    if (error != std::errc()) return std::nullopt;
    advance(end - ahead.begin());
    return number;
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

// parse_type.cpp

/// The rest of `f32|f16`.
std::vector<ElementType> read_dtypes(Scanner& scanner, ElementType first);
/// The rest of `16|32|64`.
std::vector<detail::Constant> read_options(Scanner& scanner, detail::Constant first);
/// Only a result may have `_` for any size.
std::vector<Axis> read_axes(Scanner& scanner, bool is_result = false);
TensorType read_type(Scanner& scanner, bool is_result = false);
Bounds read_bounds(Scanner& scanner);

// parse_leaf.cpp

/// A tensor, a scalar, a choice, lengths or what follows from them.
void read_leaf(Scanner& scanner, Parameter& parameter);
void read_modifiers(Scanner& scanner, Parameter& parameter);

// parse_form.cpp

/// Reads the types of a signature's arguments, and adds their leaves to its parameters.
class FormReader {
 public:
  FormReader(Scanner& scanner, Signature& signature) : scanner_(scanner), signature_(signature) {}

  Form argument(const std::string& name, size_t place);
  /// Once all are read, gives its longer name to each leaf whose key would name two things.
  void settle_names();

 private:
  struct Position;

  Form form(const Position& at);
  Form optional(const Position& at);
  Form list(const Position& at);
  Form container(const Position& at, Form::Kind kind, std::string_view closing);
  size_t add(const Position& at, Parameter parameter);
  void read_outer_modifiers(const Form& form);

  Scanner& scanner_;
  Signature& signature_;
  /// For each parameter, its key after the names of all around it.
  std::vector<std::string> long_names_;
};

}  // namespace sf::signature
