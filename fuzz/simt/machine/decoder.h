// Turns one instruction at a time into operations.
//
// To add an instruction, write `void decode_NAME(Decoder&)` in ../instructions, and add it to the
// table at the end of that file. It takes the modifiers that it knows, and emits its operations. An
// instruction with a modifier left over is one that simt lacks.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "fuzz/simt/machine/module.h"

namespace sf::simt {

using ptx::Operand;
using ptx::Space;
using ptx::Type;

inline constexpr Type b32{Type::bits, 4};
inline constexpr Type b64{Type::bits, 8};
inline constexpr Type f32{Type::real, 4};
inline constexpr Type f64{Type::real, 8};
inline constexpr Type predicate{Type::predicate, 4};

class Decoder;
using Instructions = std::map<std::string_view, void (*)(Decoder&)>;
/// Of all the files in ../instructions.
const Instructions& all_instructions();

/// Throws for `call` if the function is none that the device provides, such as vprintf.
void decode_builtin(Decoder& decoder, std::string_view name, uint32_t call);
std::optional<Special> special_register(std::string_view name);

class Decoder {
 public:
  Decoder(Module& module, const ptx::Function& kernel);
  Program take_program() && { return std::move(program); }

  // The instruction.

  std::string_view opcode() const { return statement_->name; }
  size_t operand_count() const { return statement_->operands.size(); }
  const Operand& operand(size_t index) const;
  /// The registers of `{a, b}`, or a lone one.
  std::span<const Operand> elements(size_t index, size_t count) const;

  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// The position in `choices` of the first such modifier, or -1.
  int take_one_of(std::initializer_list<std::string_view> choices);
  /// The first that starts so, or "".
  std::string_view take_starting(std::string_view start);
  Type take_type();
  Space take_space();

  /// The instruction is valid, perhaps, but it is an error to reach it.
  [[noreturn]] static void lacks();
  [[noreturn]] void refuse(std::string_view cause) const;

  // Its values. Where a register has another width than the type, these emit what converts it.

  Slot source(const Operand& operand, Type type);
  Slot source(size_t index, Type type) { return source(operand(index), type); }
  Slot result(const Operand& operand, Type type);
  Slot result(size_t index, Type type) { return result(operand(index), type); }
  /// Until the next instruction.
  Slot temporary(size_t bytes);
  Slot constant(uint64_t bits, size_t bytes = 4);
  /// The flag of `add.cc`.
  Slot carry();
  uint32_t add_list(std::span<const uint32_t> entries);

  /// The register and offset of `[...]`, in an operation whose `mode` is the register's bytes.
  Op address(const Operand& operand);
  /// The variable, if `operand` names a parameter or a local one.
  std::optional<Variable> frame_variable(const Operand& operand);

  // Its operations, which all get its guard. A reference lasts until the next.

  Op& emit(Op op);
  Op& emit(Handler run, Slot result = 0, std::array<Slot, 4> sources = {});
  /// Into a temporary.
  Slot compute(Handler run, size_t bytes, std::array<Slot, 4> sources);
  /// The usual instruction: a result and then the sources.
  Op& apply(Handler run, Type result, std::initializer_list<Type> sources);

  /// Null if the instruction has none yet.
  Op* last_operation();
  /// Makes the last operation's `offset` the index of the label's.
  void aim_at(const Operand& label);
  /// The same for its `list`, and a table of labels. Gives their number.
  size_t aim_at_table(const Operand& table);
  /// That which is being decoded; null in the kernel.
  const Callee* callee() const { return callee_; }
  uint64_t own_address() const { return own_address_; }
  bool is_register(const Operand& operand);
  bool is_predicate(const Operand& operand);
  /// By another operand in the function, which may so read it.
  bool is_named_again(const Operand& operand);
  /// Of the variable that it names, or else `generic`.
  Space space_of(const Operand& operand);

  Module& module;
  Program program;

 private:
  struct Symbol {
    Space space = Space::reg;
    /// Of a register.
    Slot slot = 0;
    uint8_t bytes = 0;
    bool is_predicate = false;
    Variable variable;
    /// In its window; 0 until it is needed.
    uint32_t address = 0;
  };
  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols;
    std::unordered_map<std::string_view, const ptx::Variable*> numbered;
    std::unordered_map<std::string_view, size_t> labels;
  };

  // link.cpp
  void add_with_callees(const ptx::Function& function, int depth);
  void add_function(const ptx::Function& function, const ptx::Body& body);
  void open_scope(const ptx::Body& body, size_t first);
  Symbol& declare(const ptx::Variable& variable, Scope& scope, bool is_argument = false);
  void decode_instruction();
  size_t find_label(const Operand& label) const;

  Symbol* find(std::string_view name);
  uint64_t address_of_symbol(std::string_view name);
  Slot new_register(size_t bytes);

  std::map<std::string_view, bool> visited_;
  /// The first holds the module's shared variables, and the special registers.
  std::vector<Scope> scopes_{1};
  const ptx::Body* body_ = nullptr;
  /// How often the body has each name. Counted when first needed.
  std::unordered_map<std::string_view, int> mentions_;
  const ptx::Statement* statement_ = nullptr;
  const Callee* callee_ = nullptr;
  uint64_t own_address_ = 0;
  int first_location_ = 0;
  std::vector<std::string_view> modifiers_;
  Op guarded_;
  size_t first_operation_ = 0;
  /// What widens the instruction's results.
  std::vector<Op> afterwards_;
  /// Operations and entries of lists that hold the index of a statement.
  std::vector<size_t> jumps_;
  std::vector<size_t> table_entries_;
  /// Of 4 bytes and of 8, and how many of each the instruction has taken.
  std::array<std::vector<Slot>, 2> temporaries_;
  std::array<size_t, 2> temporaries_taken_{};
  std::map<std::pair<uint64_t, bool>, Slot> constants_;
  Slot carry_ = 0;
};

}  // namespace sf::simt
