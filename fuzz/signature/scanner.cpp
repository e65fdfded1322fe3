#include "fuzz/signature/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "fuzz/engine/expression.h"
#include "fuzz/engine/text.h"
#include "fuzz/tensor/dtype_names.h"

namespace sf::signature {
using engine::is_digit;

Scanner::Scanner(std::string_view text) : text_(text) {
  constexpr size_t max_size = 1 << 14;
  if (text.size() > max_size) {
    throw runner::InputError(
        fmt::format("the signature has {} bytes, and the limit is {}", text.size(), max_size));
  }
}

std::string_view Scanner::rest() {
  next_ = engine::past_blanks(text_, next_);
  return text_.substr(next_);
}

size_t Scanner::place() {
  rest();
  return next_;
}

std::string_view Scanner::word() {
  const std::string_view ahead = rest();
  return ahead.substr(0, std::ranges::find_if_not(ahead, engine::is_word_letter) - ahead.begin());
}

bool Scanner::sees(std::string_view token) {
  return engine::is_word_letter(token.back()) ? word() == token : rest().starts_with(token);
}

bool Scanner::take(std::string_view token) {
  if (!sees(token)) return false;
  next_ += token.size();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!take(token)) reject(fmt::format("\"{}\"", token));
}

std::string Scanner::name(std::string_view what) {
  const std::string_view token = word();
  if (token.empty() || is_digit(token[0])) reject(what);
  next_ += token.size();
  return std::string(token);
}

std::optional<DType> Scanner::take_dtype() {
  const size_t start = place();
  take("torch.");
  const std::optional<DType> dtype = tensor::dtype_named(word());
  next_ = dtype ? place() + word().size() : start;
  return dtype;
}

std::optional<double> Scanner::take_real() {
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

Formula Scanner::formula(Expression::Grammar grammar) {
  const size_t start = place();
  try {
    return {.expression = Expression(text_, next_, grammar), .place = start};
  } catch (const engine::ExpressionError& error) {
    fail(error.position, error.cause);
  }
}

void Scanner::reject(std::string_view expected, std::string_view hint) {
  std::string found = "the end";
  if (!at_end()) {
    const bool is_ascii = static_cast<unsigned char>(rest()[0]) < 0x80U;
    found = is_ascii ? fmt::format("\"{}\"", word().empty() ? rest().substr(0, 1) : word())
                     : "a character that is not ASCII";
  }
  fail(place(),
       fmt::format("expected {}, found {}{}{}", expected, found, hint.empty() ? "" : "; ", hint));
}

void Scanner::fail(size_t place, const std::string& cause) const {
  throw SignatureError(text_, place, cause);
}

}  // namespace sf::signature
