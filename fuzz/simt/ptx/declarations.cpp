#include "fuzz/simt/ptx/declarations.h"

#include <fmt/format.h>

#include <bit>

namespace sf::simt::ptx {
namespace {

void check_depth(const Lexer& lexer, int depth) {
  if (depth <= max_nesting) return;
  throw Error(lexer.peek().line, fmt::format("an operand is nested over {} deep", max_nesting));
}

Operand read_sum(Lexer& lexer, int depth);

/// `%tid.x` is one name.
Operand read_name(Lexer& lexer) {
  std::string_view name = lexer.expect(Token::name, "an operand");
  if (lexer.at(Token::dotted) && lexer.peek().text.data() == name.data() + name.size()) {
    name = {name.data(), name.size() + lexer.take().text.size()};
  }
  if (name == "WARP_SZ") return {.kind = Operand::integer, .bits = 32};
  return {.name = name};
}

Operand read_term(Lexer& lexer, int depth) {
  check_depth(lexer, depth);
  if (lexer.at(Token::number)) return number_of(lexer.take());
  if (lexer.accept("(")) {
    Operand inner = read_sum(lexer, depth + 1);
    lexer.expect(")");
    return inner;
  }
  if (!lexer.at("-") && !lexer.at("~") && !lexer.at("+")) return read_name(lexer);
  const Token sign = lexer.take();
  Operand term = read_term(lexer, depth + 1);
  if (term.kind == Operand::named) throw Error(sign.line, "only a number can have a sign");
  if (sign.text == "~") term.bits = ~term.bits;
  if (sign.text != "-") return term;
  if (term.kind == Operand::integer) {
    term.bits = -term.bits;
  } else {
    term.bits ^= uint64_t{1} << (term.kind == Operand::real32 ? 31 : 63);
  }
  return term;
}

Operand read_product(Lexer& lexer, int depth) {
  Operand product = read_term(lexer, depth);
  while (product.kind == Operand::integer && lexer.accept("*")) {
    product.bits *= lexer.expect_count("a factor", UINT64_MAX);
  }
  return product;
}

void add_offsets(Lexer& lexer, Operand& sum, int depth) {
  while (lexer.at("+") || lexer.at("-")) {
    const int line = lexer.peek().line;
    const Operand offset = read_product(lexer, depth);
    if (offset.kind != Operand::integer || sum.kind > Operand::integer) {
      throw Error(line, "only whole numbers can be added to an operand");
    }
    sum.bits += offset.bits;
  }
}

Operand read_sum(Lexer& lexer, int depth) {
  Operand sum = read_product(lexer, depth);
  add_offsets(lexer, sum, depth);
  return sum;
}

Operand read_list(Lexer& lexer, std::string_view end, int depth) {
  Operand list{.kind = Operand::list};
  if (lexer.accept(end)) return list;
  do {
    list.parts.push_back(read_operand(lexer, depth + 1));
  } while (lexer.accept(","));
  lexer.expect(end);
  return list;
}

void read_initialiser(Lexer& lexer, std::vector<Operand>& values, int depth) {
  check_depth(lexer, depth);
  if (lexer.accept("{")) {
    while (!lexer.accept("}")) {
      read_initialiser(lexer, values, depth + 1);
      if (!lexer.at("}")) lexer.expect(",");
    }
    return;
  }
  const bool is_generic = lexer.accept("generic");
  values.push_back(read_sum(lexer, depth));
  if (is_generic || !lexer.accept("(")) return;
  const uint64_t mask = values.back().bits;
  values.pop_back();
  lexer.accept("generic");
  values.push_back(read_sum(lexer, depth));
  values.back().byte_mask = mask;
  lexer.expect(")");
}

void read_qualifiers(Lexer& lexer, Variable& variable) {
  variable.space = *space_named(lexer.take().text.substr(1));
  for (bool is_pointer = false; lexer.at(Token::dotted);) {
    const std::string_view word = lexer.peek().text.substr(1);
    if (lexer.accept(".align")) {
      const uint64_t alignment = lexer.expect_count("an alignment", 1 << 16);
      // After .ptr it is that of the memory pointed to.
      if (!is_pointer) variable.alignment = alignment;
    } else if (lexer.accept(".attribute")) {
      lexer.expect("(");
      lexer.expect(".managed");
      lexer.expect(")");
      variable.is_managed = true;
    } else if (word == "ptr" || (is_pointer && space_named(word))) {
      is_pointer = true;
      lexer.take();
    } else if (word == "v2" || word == "v4") {
      variable.elements = lexer.take().text[2] - '0';
    } else if (const std::optional<Type> type = type_named(word)) {
      variable.type = *type;
      lexer.take();
    } else {
      break;
    }
  }
  if (variable.type.bytes == 0) lexer.refuse("a type");
  if (variable.alignment == 0) variable.alignment = variable.bytes();
  if (!std::has_single_bit(variable.alignment)) {
    throw Error(lexer.peek().line, "an alignment must be a power of two");
  }
}

Variable read_declarator(Lexer& lexer, Variable variable) {
  const int line = lexer.peek().line;
  variable.name = lexer.expect(Token::name, "a name");
  if (lexer.accept("<")) {
    variable.numbered = lexer.expect_count("a number of registers");
    lexer.expect(">");
  }
  while (lexer.accept("[")) {
    variable.elements *= lexer.at("]") ? 0 : lexer.expect_count("a size");
    lexer.expect("]");
    if (variable.elements > max_elements) {
      throw Error(line, fmt::format("a variable may have at most {} elements", max_elements));
    }
  }
  if (lexer.accept("=")) read_initialiser(lexer, variable.initialiser, 0);
  if (variable.elements == 0) variable.elements = variable.initialiser.size();
  if (variable.initialiser.size() > variable.elements) {
    throw Error(line, "there are more values than the variable has elements");
  }
  return variable;
}

Variable read_head(Lexer& lexer) {
  if (!is_at_variable(lexer)) lexer.refuse("a state space such as .param");
  Variable head;
  read_qualifiers(lexer, head);
  return head;
}

}  // namespace

std::optional<Type> type_named(std::string_view word) {
  if (word == "pred") return Type{Type::predicate, 4};
  if (word == "tf32") return Type{Type::tf32, 4};
  const bool is_pair = word.ends_with("16x2");
  if (is_pair) word.remove_suffix(2);
  const size_t digits = word.find_first_of("0123456789");
  if (digits == std::string_view::npos) return std::nullopt;
  static const std::map<std::string_view, Type::Kind> kinds = {{"b", Type::bits},
                                                               {"u", Type::unsigned_integer},
                                                               {"s", Type::signed_integer},
                                                               {"f", Type::real},
                                                               {"bf", Type::bfloat}};
  static const std::map<std::string_view, int> sizes = {
      {"8", 1}, {"16", 2}, {"32", 4}, {"64", 8}, {"128", 16}};
  const auto kind = kinds.find(word.substr(0, digits));
  const auto size = sizes.find(word.substr(digits));
  if (kind == kinds.end() || size == sizes.end()) return std::nullopt;
  if (kind->second == Type::bfloat && size->second != 2) return std::nullopt;
  if (kind->second == Type::real && size->second == 1) return std::nullopt;
  if (kind->second != Type::bits && size->second == 16) return std::nullopt;
  return Type{kind->second, static_cast<uint8_t>(size->second * (is_pair ? 2 : 1)), is_pair};
}

std::optional<Space> space_named(std::string_view word) {
  if (word == "reg") return Space::reg;
  if (word == "global") return Space::global;
  if (word == "const") return Space::constant;
  if (word == "shared" || word == "shared::cta") return Space::shared;
  if (word == "local") return Space::local;
  if (word == "param" || word == "param::entry" || word == "param::func") return Space::param;
  return std::nullopt;
}

Operand read_operand(Lexer& lexer, int depth) {
  check_depth(lexer, depth);
  if (lexer.accept("{")) return read_list(lexer, "}", depth);
  if (lexer.accept("(")) {
    Operand list = read_list(lexer, ")", depth);
    if (list.parts.size() != 1 || list.parts[0].kind != Operand::integer) return list;
    add_offsets(lexer, list.parts[0], depth);
    return list.parts[0];
  }
  if (lexer.accept("[")) {
    Operand address = read_sum(lexer, depth);
    if (address.kind > Operand::integer) lexer.refuse("an address");
    address.kind = Operand::address;
    // A texture has its coordinates here.
    while (lexer.accept(",")) address.parts.push_back(read_operand(lexer, depth + 1));
    lexer.expect("]");
    return address;
  }
  const bool is_negated = lexer.accept("!");
  Operand operand = read_sum(lexer, depth);
  operand.is_negated = is_negated;
  if (!lexer.accept("|")) return operand;
  return {.kind = Operand::pair, .parts = {operand, read_name(lexer)}};
}

bool is_at_variable(const Lexer& lexer) {
  return lexer.at(Token::dotted) && space_named(lexer.peek().text.substr(1));
}

Variable read_variable(Lexer& lexer) { return read_declarator(lexer, read_head(lexer)); }

std::vector<Variable> read_declaration(Lexer& lexer) {
  const Variable head = read_head(lexer);
  std::vector<Variable> variables;
  do {
    variables.push_back(read_declarator(lexer, head));
  } while (lexer.accept(","));
  lexer.expect(";");
  return variables;
}

}  // namespace sf::simt::ptx
