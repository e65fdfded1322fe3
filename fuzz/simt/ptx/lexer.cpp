#include "fuzz/simt/ptx/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace sf::simt::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$';
}

template <class Number, class... Base>
bool parse_whole(std::string_view text, Number& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

Token Lexer::take() {
  const Token taken = token_;
  advance();
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) refuse(fmt::format("\"{}\"", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) refuse(what);
  return take().text;
}

uint64_t Lexer::expect_count(std::string_view what, uint64_t most) {
  if (!at(Token::number)) refuse(what);
  const Operand number = number_of(token_);
  if (number.kind != Operand::integer || number.bits > most) {
    refuse(fmt::format("{} of at most {}", what, most));
  }
  advance();
  return number.bits;
}

std::string_view Lexer::take_block() {
  if (!at("{")) refuse("\"{\"");
  const size_t start = position_ - 1;
  for (int64_t depth = 1; depth > 0;) {
    if (position_ == text_.size()) throw Error(token_.line, "this \"{\" is never closed");
    const char c = text_[position_];
    if (c == '/' && skip_comment()) continue;
    ++position_;
    if (c == '"') skip_string();
    line_ += static_cast<int>(c == '\n');
    depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
  }
  const std::string_view block = text_.substr(start, position_ - start);
  advance();
  return block;
}

void Lexer::refuse(std::string_view what) const {
  std::string found = "the end";
  if (!at(Token::end)) {
    const auto first = static_cast<unsigned char>(token_.text[0]);
    found = first < ' ' || first > '~' ? fmt::format("the byte {:#04x}", first)
                                       : fmt::format("\"{}\"", token_.text.substr(0, 60));
  }
  throw Error(token_.line, fmt::format("expected {}, found {}", what, found));
}

bool Lexer::skip_comment() {
  const std::string_view rest = text_.substr(position_);
  if (rest.starts_with("//")) {
    if (rest.starts_with("// begin inline asm")) is_in_inline_asm_ = true;
    if (rest.starts_with("// end inline asm")) is_in_inline_asm_ = false;
    position_ += std::min(rest.find('\n'), rest.size());
    return true;
  }
  if (!rest.starts_with("/*")) return false;
  const size_t end = rest.find("*/", 2);
  if (end == std::string_view::npos) throw Error(line_, "this comment is never closed");
  line_ += static_cast<int>(std::ranges::count(rest.substr(0, end), '\n'));
  position_ += end + 2;
  return true;
}

void Lexer::skip_string() {
  while (position_ < text_.size() && text_[position_] != '\n') {
    const char c = text_[position_++];
    if (c == '"') return;
    if (c == '\\' && position_ < text_.size()) ++position_;
  }
  throw Error(line_, "this string is never closed");
}

void Lexer::skip_word(bool is_number) {
  const bool is_decimal =
      is_number && (position_ == text_.size() || !is_in_word(text_[position_]) ||
                    is_digit(text_[position_]) || (text_[position_] | 32) == 'e');
  for (; position_ < text_.size(); ++position_) {
    const char c = text_[position_];
    if (token_.kind == Token::dotted && text_.substr(position_).starts_with("::")) {
      ++position_;
      continue;
    }
    const bool is_sign = (c == '-' || c == '+') && (text_[position_ - 1] | 32) == 'e';
    if (!is_in_word(c) && !(is_decimal && (c == '.' || is_sign))) return;
  }
}

void Lexer::advance() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += static_cast<int>(c == '\n');
      ++position_;
    } else if (c != '/' || !skip_comment()) {
      break;
    }
  }
  token_ = {.line = line_};
  if (position_ == text_.size()) return;
  const size_t start = position_;
  const char first = text_[position_++];
  if (first == '"') {
    token_.kind = Token::string;
    skip_string();
  } else if (first == '.' || first == '%' || is_in_word(first)) {
    token_.kind = first == '.' ? Token::dotted : is_digit(first) ? Token::number : Token::name;
    skip_word(is_digit(first));
  } else {
    token_.kind = Token::mark;
  }
  token_.text = text_.substr(start, position_ - start);
}

Operand number_of(const Token& token) {
  std::string_view text = token.text;
  Operand number{.kind = Operand::integer};
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 32 : 0;
  bool is_valid = false;
  if (prefix == 'f' || prefix == 'd') {
    number.kind = prefix == 'f' ? Operand::real32 : Operand::real64;
    is_valid =
        text.size() == (prefix == 'f' ? 10 : 18) && parse_whole(text.substr(2), number.bits, 16);
  } else if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    is_valid = parse_whole(text, value);
    number = {.kind = Operand::real64, .bits = std::bit_cast<uint64_t>(value)};
  } else {
    if (text.ends_with('U')) text.remove_suffix(1);
    const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
    is_valid = parse_whole(text.substr(base == 16 || base == 2 ? 2 : 0), number.bits, base);
  }
  if (!is_valid) {
    throw Error(token.line, fmt::format("\"{}\" is no number", token.text.substr(0, 60)));
  }
  return number;
}

}  // namespace sf::simt::ptx
