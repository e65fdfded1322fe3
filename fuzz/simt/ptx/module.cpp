// What stands outside the functions' bodies.
#include "fuzz/simt/ptx/module.h"

#include <algorithm>

#include "fuzz/simt/ptx/declarations.h"

namespace sf::simt::ptx {
namespace {

std::vector<Variable> read_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    parameters.push_back(read_variable(lexer));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

void read_tuning(Lexer& lexer, Function& function) {
  while (lexer.at(Token::dotted)) {
    const std::string_view directive = lexer.take().text;
    if (directive == ".pragma") {
      lexer.expect(Token::string, "a string");
      lexer.expect(";");
    }
    uint64_t product = 1;
    while (lexer.at(Token::number)) {
      product = std::min<uint64_t>(product * lexer.expect_count("a count"), INT32_MAX);
      lexer.accept(",");
    }
    if (directive == ".maxntid") function.most_threads = product;
    if (directive == ".reqntid") function.required_threads = product;
  }
}

void read_function(Lexer& lexer, Module& module) {
  Function function{.is_kernel = lexer.take().text == ".entry"};
  function.results = read_parameters(lexer);
  const int line = lexer.peek().line;
  function.name = lexer.expect(Token::name, "a function's name");
  function.parameters = read_parameters(lexer);
  read_tuning(lexer, function);
  if (!lexer.accept(";")) {
    function.body_line = lexer.peek().line;
    function.body = lexer.take_block();
  }
  Function& known = module.functions[function.name];
  if (!known.body.empty() && !function.body.empty()) {
    throw Error(line, std::string(function.name.substr(0, 200)) + " is defined twice");
  }
  if (known.body.empty()) known = std::move(function);
}

/// Bytes outside ASCII are written in octal.
std::string unquoted(std::string_view text) {
  std::string plain;
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    const bool is_escaped = text[at] == '\\';
    if (is_escaped) ++at;
    const std::string_view digits = text.substr(at, 3);
    if (is_escaped && digits.size() == 3 && digits.find_first_not_of("01234567") == digits.npos) {
      plain += static_cast<char>(std::stoi(std::string(digits), nullptr, 8));
      at += 2;
    } else {
      plain += text[at];
    }
  }
  return plain;
}

void read_file(Lexer& lexer, Module& module) {
  std::string& path = module.files[static_cast<int>(lexer.expect_count("a file's number"))];
  path = unquoted(lexer.expect(Token::string, "a file's name"));
  if (lexer.at(Token::string)) path += "/" + unquoted(lexer.take().text);
  while (lexer.accept(",")) lexer.expect(Token::number, "a number");
}

bool read_header(Lexer& lexer) {
  if (lexer.accept(".version")) {
    lexer.expect(Token::number, "a version");
  } else if (lexer.accept(".target")) {
    do {
      lexer.expect(Token::name, "a target");
    } while (lexer.accept(","));
  } else if (lexer.accept(".address_size")) {
    lexer.expect("64");
  } else {
    return false;
  }
  return true;
}

}  // namespace

Module read_module(std::string_view text) {
  Module module;
  Lexer lexer(text, 1);
  if (!lexer.at(".version")) lexer.refuse(".version, with which PTX starts");
  while (!lexer.at(Token::end)) {
    if (read_header(lexer)) continue;
    const bool is_extern = lexer.accept(".extern");
    for (const char* linkage : {".visible", ".weak", ".common"}) lexer.accept(linkage);
    if (lexer.at(".entry") || lexer.at(".func")) {
      read_function(lexer, module);
    } else if (is_at_variable(lexer)) {
      for (Variable& variable : read_declaration(lexer)) {
        variable.is_extern = is_extern;
        module.variables.push_back(std::move(variable));
      }
    } else if (lexer.accept(".file")) {
      read_file(lexer, module);
    } else if (lexer.accept(".section")) {
      lexer.expect(Token::dotted, "a section's name");
      lexer.take_block();
    } else if (lexer.accept(".pragma")) {
      lexer.expect(Token::string, "a string");
      lexer.expect(";");
    } else {
      lexer.refuse("a function, a variable or a directive");
    }
  }
  return module;
}

}  // namespace sf::simt::ptx
