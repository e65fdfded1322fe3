// Operands and variables, which occur both in a module and in a function's body.
#pragma once

#include "fuzz/simt/ptx/lexer.h"

namespace sf::simt::ptx {

Operand read_operand(Lexer& lexer, int depth = 0);

bool is_at_variable(const Lexer& lexer);
/// From its state space to its initialiser.
Variable read_variable(Lexer& lexer);
/// The same for all the names of a declaration, and its semicolon.
std::vector<Variable> read_declaration(Lexer& lexer);

}  // namespace sf::simt::ptx
