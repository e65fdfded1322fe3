// The tokens of PTX.
#pragma once

#include "fuzz/simt/ptx/module.h"

namespace sf::simt::ptx {

struct Token {
  enum Kind : uint8_t { end, name, dotted, number, string, mark };
  Kind kind = end;
  /// A dotted word has its dot, and a string its quotes.
  std::string_view text;
  int line = 1;
};

class Lexer {
 public:
  Lexer(std::string_view text, int line) : text_(text), line_(line) { advance(); }

  const Token& peek() const { return token_; }
  bool at(std::string_view text) const { return token_.text == text; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  /// Whether the next token lies between the comments that LLVM puts around an `asm` statement.
  bool is_in_inline_asm() const { return is_in_inline_asm_; }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  /// A whole number up to `most`.
  uint64_t expect_count(std::string_view what, uint64_t most = INT32_MAX);
  /// At a `{`: all up to its `}`.
  std::string_view take_block();

  /// "expected `what`, found ..."
  [[noreturn]] void refuse(std::string_view what) const;

 private:
  void advance();
  bool skip_comment();
  void skip_string();
  void skip_word(bool is_number);

  std::string_view text_;
  size_t position_ = 0;
  int line_;
  bool is_in_inline_asm_ = false;
  Token token_;
};

/// Of a token of kind `number`.
Operand number_of(const Token& token);

}  // namespace sf::simt::ptx
