// An instruction's modifiers and operands.
#include "fuzz/simt/machine/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "fuzz/simt/machine/lanewise.h"

namespace sf::simt {

const Operand& Decoder::operand(size_t index) const {
  if (index >= operand_count()) refuse(fmt::format("{} needs more operands", opcode()));
  return statement_->operands[index];
}

std::span<const Operand> Decoder::elements(size_t index, size_t count) const {
  const Operand& whole = operand(index);
  const std::span<const Operand> parts =
      whole.kind == Operand::list ? std::span(whole.parts) : std::span(&whole, 1);
  if (parts.size() != count) {
    refuse(fmt::format("{} needs {} registers here, and has {}", opcode(), count, parts.size()));
  }
  return parts;
}

bool Decoder::has(std::string_view modifier) const {
  return std::ranges::count(modifiers_, modifier) > 0;
}

bool Decoder::take(std::string_view modifier) { return take_one_of({modifier}) == 0; }

int Decoder::take_one_of(std::initializer_list<std::string_view> choices) {
  const auto found = std::ranges::find_first_of(modifiers_, choices);
  if (found == modifiers_.end()) return -1;
  const auto position = std::ranges::find(choices, *found) - choices.begin();
  modifiers_.erase(found);
  return static_cast<int>(position);
}

std::string_view Decoder::take_starting(std::string_view start) {
  for (const std::string_view modifier : modifiers_) {
    if (modifier.starts_with(start) && take(modifier)) return modifier;
  }
  return {};
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    const std::optional<Type> type = ptx::type_named(modifier);
    if (type && type->bytes <= 8 && take(modifier)) return *type;
  }
  lacks();
}

Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    const std::optional<Space> space = ptx::space_named(modifier);
    if (space && take(modifier)) return *space;
  }
  return Space::generic;
}

void Decoder::refuse(std::string_view cause) const {
  throw ptx::Error(statement_ != nullptr ? statement_->line : 1, cause.substr(0, 300));
}

Decoder::Symbol* Decoder::find(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  uint64_t number = UINT64_MAX;
  std::from_chars(name.data() + digits, name.data() + name.size(), number);
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) {
      return &found->second;
    }
    const auto family = scope->numbered.find(name.substr(0, digits));
    if (family == scope->numbered.end() || number >= family->second->numbered) continue;
    ptx::Variable member = *family->second;
    member.name = name;
    return &declare(member, *scope);
  }
  if (std::optional<Special> special = special_register(name)) {
    special->slot = new_register(4);
    program.specials.push_back(*special);
    return &(scopes_[0].symbols[name] = {.slot = special->slot, .bytes = 4});
  }
  for (const ptx::Variable& variable : module.syntax().variables) {
    if (variable.name == name && variable.space == Space::shared)
      return &declare(variable, scopes_[0]);
  }
  return nullptr;
}

bool Decoder::is_register(const Operand& operand) {
  const Symbol* symbol = operand.kind == Operand::named ? find(operand.name) : nullptr;
  return symbol != nullptr && symbol->space == Space::reg;
}

bool Decoder::is_named_again(const Operand& operand) {
  if (mentions_.empty()) {
    for (const ptx::Statement& statement : body_->statements) {
      for (const Operand& one : statement.operands) {
        ++mentions_[one.name];
        for (const Operand& part : one.parts) ++mentions_[part.name];
      }
    }
  }
  return mentions_[operand.name] > 1;
}

bool Decoder::is_predicate(const Operand& operand) {
  return is_register(operand) && find(operand.name)->is_predicate;
}

Space Decoder::space_of(const Operand& operand) {
  const Symbol* symbol = operand.name.empty() ? nullptr : find(operand.name);
  return symbol == nullptr || symbol->space == Space::reg ? Space::generic : symbol->space;
}

uint64_t Decoder::address_of_symbol(std::string_view name) {
  if (Symbol* symbol = find(name)) {
    if (symbol->address != 0) return symbol->address;
    std::vector<Variable>& all = symbol->space == Space::shared ? program.shared : program.locals;
    if (all.size() == window::most_variables) lacks();
    all.push_back(symbol->variable);
    return symbol->address = window::address_of_variable(all.size() - 1);
  }
  if (const Buffer* buffer = module.variable(name)) return buffer->start;
  if (const uint64_t address = module.address_of_function(name)) return address;
  const auto& variables = module.syntax().variables;
  const bool is_extern = std::ranges::count(variables, name, &ptx::Variable::name) > 0;
  // There are many special registers, such as %pm0.
  if (is_extern || (name.starts_with('%') && name.size() > 3 && std::isalpha(name[3]) != 0))
    lacks();
  refuse(fmt::format("{} is not declared", name));
}

Slot Decoder::new_register(size_t bytes) {
  constexpr size_t most_bytes = size_t{64} << 20;
  // Slot 0 stands for none.
  const size_t slot = std::max<size_t>(program.register_bytes, 256);
  if (slot > most_bytes) refuse("a kernel may have at most 64 MiB of registers in a warp");
  program.register_bytes = slot + ((bytes == 8 ? 8 : 4) * size_t{lanes});
  return static_cast<Slot>(slot);
}

Slot Decoder::temporary(size_t bytes) {
  const size_t kind = bytes == 8 ? 1 : 0;
  if (temporaries_taken_[kind] == temporaries_[kind].size()) {
    temporaries_[kind].push_back(new_register(bytes));
  }
  return temporaries_[kind][temporaries_taken_[kind]++];
}

Slot Decoder::constant(uint64_t bits, size_t bytes) {
  if (bytes != 8) bits = static_cast<uint32_t>(bits) * 0x1'0000'0001U;
  Slot& slot = constants_[{bits, bytes == 8}];
  if (slot == 0) {
    slot = static_cast<Slot>(program.constants.size() * sizeof bits) + 1;
    program.constants.insert(program.constants.end(), bytes == 8 ? lanes : lanes / 2, bits);
  }
  return slot;
}

Slot Decoder::carry() { return carry_ != 0 ? carry_ : carry_ = new_register(4); }

uint32_t Decoder::add_list(std::span<const uint32_t> entries) {
  program.lists.insert(program.lists.end(), entries.begin(), entries.end());
  return static_cast<uint32_t>(program.lists.size() - entries.size());
}

Slot Decoder::source(const Operand& operand, Type type) {
  if (operand.kind == Operand::list && operand.parts.size() == 1)
    return source(operand.parts[0], type);
  if (operand.kind > Operand::real64) refuse(fmt::format("{} needs a value here", opcode()));
  if (operand.kind != Operand::named) return constant(literal_as(operand, type), type.bytes);
  if (operand.name == "_") return constant(0, type.bytes);
  if (!is_register(operand))
    return constant(address_of_symbol(operand.name) + operand.bits, type.bytes);
  if (operand.bits != 0) lacks();
  const Symbol symbol = *find(operand.name);
  Slot slot = symbol.slot;
  if ((symbol.bytes == 8) != (type.bytes == 8)) {
    slot = temporary(type.bytes);
    emit(resize(slot, type.bytes, symbol.slot, symbol.bytes, false));
  }
  if (!operand.is_negated) return slot;
  if (type != predicate) refuse("only a predicate can be negated");
  return compute(each([](uint32_t a) { return ~a; }), 4, {slot});
}

Slot Decoder::result(const Operand& operand, Type type) {
  if (operand.kind == Operand::list && operand.parts.size() == 1)
    return result(operand.parts[0], type);
  if (operand.name == "_") return temporary(type.bytes);
  if (!is_register(operand)) {
    refuse(operand.kind == Operand::named ? fmt::format("{} is no declared register", operand.name)
                                          : fmt::format("{} needs a register here", opcode()));
  }
  const Symbol symbol = *find(operand.name);
  if ((symbol.bytes == 8) == (type.bytes == 8)) return symbol.slot;
  const Slot slot = temporary(type.bytes);
  afterwards_.push_back(resize(symbol.slot, symbol.bytes, slot, type.bytes, type.is_signed()));
  return slot;
}

Op Decoder::address(const Operand& operand) {
  if (operand.kind != Operand::address) refuse(fmt::format("{} needs an address here", opcode()));
  Op op{.mode = 8, .offset = static_cast<int64_t>(operand.bits)};
  if (is_register({.name = operand.name})) {
    const Symbol& symbol = *find(operand.name);
    op.sources[0] = symbol.slot;
    op.mode = symbol.bytes == 8 ? 8 : 4;
  } else {
    op.sources[0] = constant(operand.name.empty() ? 0 : address_of_symbol(operand.name), 8);
  }
  return op;
}

std::optional<Variable> Decoder::frame_variable(const Operand& operand) {
  const Symbol* symbol = operand.name.empty() ? nullptr : find(operand.name);
  if (symbol == nullptr || (symbol->space != Space::param && symbol->space != Space::local)) {
    return std::nullopt;
  }
  return symbol->variable;
}

Op& Decoder::emit(Op op) {
  op.guard = guarded_.guard;
  op.negation = guarded_.negation;
  op.location = guarded_.location;
  return program.code.emplace_back(op);
}

Op& Decoder::emit(Handler run, Slot result, std::array<Slot, 4> sources) {
  return emit({.run = run, .result = result, .sources = sources});
}

Op* Decoder::last_operation() {
  return program.code.size() > first_operation_ ? &program.code.back() : nullptr;
}

Slot Decoder::compute(Handler run, size_t bytes, std::array<Slot, 4> sources) {
  return emit(run, temporary(bytes), sources).result;
}

Op& Decoder::apply(Handler run, Type result, std::initializer_list<Type> sources) {
  if (operand_count() > sources.size() + 1) lacks();
  std::array<Slot, 4> slots{};
  for (size_t index = 0; const Type type : sources) {
    slots[index] = source(index + 1, type);
    ++index;
  }
  return emit(run, this->result(0, result), slots);
}

}  // namespace sf::simt
