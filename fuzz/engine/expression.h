// The expression language of `when`: Python's integer arithmetic and logic, over dims.
#pragma once

#include <cctype>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "fuzz/engine/node.h"

namespace sf::engine {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Reads a text from left to right, and skips blanks and comments before every token.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : text_(text) {}

  /// The offset of the next token.
  size_t place();
  void go_to(size_t place) { next_ = place; }
  bool at_end() { return rest().empty(); }
  /// The next word, which stays there; empty if something else comes.
  std::string_view word();
  bool sees(std::string_view token);
  bool take(std::string_view token);
  /// `expected WHAT, found "x"`.
  std::string unexpected(std::string_view what);

 protected:
  std::string_view rest() { return text_.substr(place()); }
  void advance(size_t length) { token_end_ = next_ += length; }

  std::string_view text_;
  size_t next_ = 0;
  /// Of the last token that was taken.
  size_t token_end_ = 0;
};

/// The message gives the column and the cause.
class ExpressionError : public std::runtime_error {
 public:
  ExpressionError(size_t position, const std::string& cause);

  size_t position;
  std::string cause;
};

class Expression {
 public:
  /// A number, a name, a prefix operator with one operand, or a run of operands that operators of
  /// one precedence join. Runs keep the tree shallow, and are how Python chains comparisons.
  struct Term {
    int64_t number = 0;
    std::string name;
    std::vector<std::string_view> operators;
    std::vector<Term> operands;
  };
  enum class Grammar : uint8_t { logic, arithmetic };

  /// Throws ExpressionError.
  explicit Expression(std::string text);
  /// The longest expression that starts at `position`, which it moves on.
  Expression(std::string_view text, size_t& position, Grammar grammar);

  const std::string& text() const { return text_; }
  const Term& root() const { return *root_; }
  /// Each name that it uses, once.
  const std::vector<std::string>& names() const { return names_; }

  /// Nothing if it needs a name that `dims` lacks, divides by zero or overflows.
  std::optional<int64_t> evaluate(const Dims& dims) const;
  /// Whether it has a value, and that is not zero.
  bool holds(const Dims& dims) const { return evaluate(dims).value_or(0) != 0; }

 private:
  std::string text_;
  std::vector<std::string> names_;
  std::shared_ptr<const Term> root_;
};

}  // namespace sf::engine
