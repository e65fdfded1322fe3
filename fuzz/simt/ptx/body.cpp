// A function's statements.
#include <fmt/format.h>

#include <array>

#include "fuzz/simt/ptx/declarations.h"

namespace sf::simt::ptx {
namespace {

class BodyReader {
 public:
  explicit BodyReader(const Function& function) : lexer_(function.body, function.body_line) {}

  Body read() && {
    for (int depth = 0; !lexer_.at(Token::end);) {
      line_ = lexer_.peek().line;
      if (lexer_.accept("{")) {
        if (++depth > max_nesting) {
          throw Error(line_, fmt::format("braces are nested over {} deep", max_nesting));
        }
        add(Statement::open_scope);
      } else if (lexer_.accept("}")) {
        --depth;
        add(Statement::close_scope);
      } else if (lexer_.at(Token::dotted)) {
        read_directive();
      } else if (!lexer_.accept(";")) {
        read_instruction();
      }
    }
    return std::move(body_);
  }

 private:
  /// A file, a line and a column.
  using Position = std::array<int, 3>;

  Statement& add(Statement::Kind kind) {
    return body_.statements.emplace_back(
        Statement{.kind = kind, .location = location_, .line = line_});
  }

  Position read_position() {
    Position position{};
    for (int& part : position) part = static_cast<int>(lexer_.expect_count("a number"));
    return position;
  }

  int add_location(const Position& position, int inlined_at) {
    body_.locations.push_back({position[0], position[1], inlined_at});
    return latest_[position] = static_cast<int>(body_.locations.size()) - 1;
  }

  void read_location() {
    // LLVM counts a source line for each line of an asm string, though Triton's have no source.
    const bool is_made_up = lexer_.is_in_inline_asm();
    const Position position = read_position();
    int inlined_at = -1;
    while (lexer_.accept(",")) {
      if (lexer_.accept("function_name")) {
        if (lexer_.accept(".debug_str")) lexer_.accept("+");
        read_operand(lexer_);
        continue;
      }
      lexer_.expect("inlined_at");
      const Position call = read_position();
      inlined_at = latest_.contains(call) ? latest_[call] : add_location(call, -1);
    }
    // Line 0 is the compiler's own code, which is best taken for more of the last line.
    if (position[1] != 0 && !is_made_up) location_ = add_location(position, inlined_at);
  }

  void skip_statement() {
    while (!lexer_.accept(";")) {
      if (lexer_.at(Token::end)) lexer_.refuse("\";\"");
      lexer_.take();
    }
  }

  void read_directive() {
    if (lexer_.accept(".loc")) return read_location();
    if (lexer_.at(".pragma") || lexer_.at(".callprototype") || lexer_.at(".calltargets")) {
      return skip_statement();
    }
    if (!is_at_variable(lexer_)) lexer_.refuse("an instruction, a label or a declaration");
    for (Variable& variable : read_declaration(lexer_)) {
      add(Statement::declaration).variable = body_.variables.size();
      body_.variables.push_back(std::move(variable));
    }
  }

  void read_operands(Statement& statement) {
    if (lexer_.accept(";")) return;
    do {
      statement.operands.push_back(read_operand(lexer_));
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void read_instruction() {
    Statement& statement = add(Statement::instruction);
    if (lexer_.accept("@")) {
      const bool is_negated = lexer_.accept("!");
      statement.guard = {.is_negated = is_negated,
                         .name = lexer_.expect(Token::name, "a predicate")};
    }
    statement.name = lexer_.expect(Token::name, "an instruction");
    if (!statement.guard && lexer_.accept(":")) {
      statement.kind = Statement::label;
      if (lexer_.accept(".branchtargets")) read_operands(statement);
      return;
    }
    while (lexer_.at(Token::dotted)) statement.modifiers.push_back(lexer_.take().text.substr(1));
    read_operands(statement);
  }

  Lexer lexer_;
  Body body_;
  std::map<Position, int> latest_;
  int location_ = -1;
  int line_ = 0;
};

}  // namespace

Body read_body(const Function& function) { return BodyReader(function).read(); }

}  // namespace sf::simt::ptx
