// Lays out a kernel's functions, variables and labels.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "fuzz/simt/machine/decoder.h"
#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

struct Lacking {};

uint32_t place(uint32_t& used, const ptx::Variable& variable, uint64_t least_alignment) {
  const uint64_t alignment = std::max(variable.alignment, least_alignment);
  const uint64_t offset = (used + alignment - 1) / alignment * alignment;
  used = static_cast<uint32_t>(offset + variable.bytes());
  return static_cast<uint32_t>(offset);
}

void reach_missing(Warp& warp, const Op& op) {
  warp.run->lacks(warp, op, warp.program().missing[op.mode]);
}

}  // namespace

void Decoder::lacks() { throw Lacking{}; }

Decoder::Decoder(Module& module, const ptx::Function& kernel) : module(module) {
  program.name = source_name(kernel.name);
  program.files = &module.syntax().files;
  program.most_threads = kernel.most_threads;
  program.required_threads = kernel.required_threads;
  // Operation 0 is never returned to.
  program.code.emplace_back();
  add_with_callees(kernel, 0);
  program.shared_bytes = (program.shared_bytes + 15) / 16 * 16;
  program.shared[0].offset = program.shared_bytes;
  program.frame_bytes = (program.frame_bytes + 15) / 16 * 16;
}

/// Callees come first, so that the lanes that call catch up with those that do not.
void Decoder::add_with_callees(const ptx::Function& function, int depth) {
  if (function.body.empty() || std::exchange(visited_[function.name], true)) return;
  if (depth > 4 * ptx::max_nesting)
    throw ptx::Error(function.body_line, "calls are nested too deep");
  const ptx::Body body = ptx::read_body(function);
  const auto& functions = module.syntax().functions;
  for (const ptx::Statement& statement : body.statements) {
    if (statement.name != "call") continue;
    const auto target = std::ranges::find(statement.operands, Operand::named, &Operand::kind);
    if (target == statement.operands.end()) continue;
    const auto named = functions.find(target->name);
    // A pointer may lead to any function.
    const auto callees = named != functions.end()
                             ? std::ranges::subrange(named, std::next(named))
                             : std::ranges::subrange(functions.begin(), functions.end());
    for (const auto& [name, callee] : callees) {
      if (!callee.is_kernel) add_with_callees(callee, depth + 1);
    }
  }
  add_function(function, body);
}

Decoder::Symbol& Decoder::declare(const ptx::Variable& variable, Scope& scope, bool is_argument) {
  Symbol symbol{.space = variable.space,
                .bytes = variable.type.bytes,
                .is_predicate = variable.type == predicate};
  constexpr uint32_t most_in_all = 4 << 20;
  if (variable.space == Space::reg) {
    symbol.slot = new_register(variable.type.bytes);
  } else if (variable.space == Space::global || variable.space == Space::constant) {
    refuse("simt lacks global variables that are declared in a function");
  } else if (variable.bytes() > window::most_bytes ||
             std::max({program.shared_bytes, program.frame_bytes, program.argument_bytes}) >
                 most_in_all) {
    refuse(fmt::format("simt has no room for {}", variable.name));
  } else if (variable.space == Space::shared && variable.bytes() == 0) {
    symbol.address = window::address_of_variable(0);
  } else {
    const bool is_shared = variable.space == Space::shared;
    uint32_t& used = is_shared     ? program.shared_bytes
                     : is_argument ? program.argument_bytes
                                   : program.frame_bytes;
    symbol.variable = {variable.name.starts_with("__local_depot") ? "the thread's local arrays"
                                                                  : source_name(variable.name),
                       place(used, variable, is_shared ? 16 : 1),
                       static_cast<uint32_t>(variable.bytes()), is_argument};
  }
  return scope.symbols[variable.name] = std::move(symbol);
}

void Decoder::open_scope(const ptx::Body& body, size_t first) {
  Scope& scope = scopes_.emplace_back();
  for (size_t index = first + 1, depth = 1; depth > 0 && index < body.statements.size(); ++index) {
    const ptx::Statement& statement = body.statements[index];
    if (statement.kind == ptx::Statement::open_scope) ++depth;
    if (statement.kind == ptx::Statement::close_scope) --depth;
    if (statement.kind == ptx::Statement::label && depth == 1) scope.labels[statement.name] = index;
  }
}

void Decoder::add_function(const ptx::Function& function, const ptx::Body& body) {
  body_ = &body;
  mentions_.clear();
  statement_ = nullptr;
  first_location_ = static_cast<int>(program.locations.size());
  for (ptx::Location location : body.locations) {
    if (location.inlined_at >= 0) location.inlined_at += first_location_;
    program.locations.push_back(location);
  }
  scopes_.resize(1);
  Scope& signature = scopes_.emplace_back();
  Callee callee{.entry = static_cast<uint32_t>(program.code.size())};
  for (const ptx::Variable& parameter : function.parameters) {
    callee.parameters.push_back(declare(parameter, signature, function.is_kernel).variable);
  }
  for (const ptx::Variable& result : function.results) {
    callee.results.push_back(declare(result, signature).variable);
  }
  own_address_ = module.address_of_function(function.name);
  callee_ = nullptr;
  if (function.is_kernel) {
    program.entry = callee.entry;
    program.parameters = callee.parameters;
  } else {
    callee.link = new_register(4);
    program.specials.push_back({callee.link, [](const Warp&, int) { return uint64_t{0}; }, true});
    callee_ = &(program.callees[own_address_] = std::move(callee));
  }

  std::vector<uint32_t> starts;
  for (const ptx::Statement& statement : body.statements) {
    statement_ = &statement;
    starts.push_back(static_cast<uint32_t>(program.code.size()));
    if (statement.kind == ptx::Statement::open_scope) open_scope(body, starts.size() - 1);
    if (statement.kind == ptx::Statement::close_scope && scopes_.size() > 2) scopes_.pop_back();
    if (statement.kind == ptx::Statement::instruction) decode_instruction();
    if (statement.kind != ptx::Statement::declaration) continue;
    const ptx::Variable& variable = body.variables[statement.variable];
    if (variable.numbered == 0) declare(variable, scopes_.back());
    if (variable.numbered > 0) scopes_.back().numbered[variable.name] = &variable;
  }
  const ptx::Statement last{.name = "ret", .location = body.statements.back().location};
  statement_ = &last;
  decode_instruction();
  statement_ = nullptr;
  for (const size_t jump : std::exchange(jumps_, {})) {
    program.code[jump].offset = starts[program.code[jump].offset];
  }
  for (const size_t entry : std::exchange(table_entries_, {})) {
    program.lists[entry] = starts[program.lists[entry]];
  }
}

void Decoder::decode_instruction() {
  const ptx::Statement& statement = *statement_;
  modifiers_ = statement.modifiers;
  temporaries_taken_ = {};
  afterwards_.clear();
  guarded_ = {.location = statement.location < 0 ? -1 : statement.location + first_location_};
  if (statement.guard) {
    if (!is_register(*statement.guard)) {
      refuse(fmt::format("{} is no declared register", statement.guard->name));
    }
    guarded_.guard = find(statement.guard->name)->slot;
    guarded_.negation = statement.guard->is_negated ? all_lanes : 0;
  }
  first_operation_ = program.code.size();
  try {
    const auto found = all_instructions().find(statement.name);
    if (found == all_instructions().end()) lacks();
    found->second(*this);
    if (!modifiers_.empty()) lacks();
    for (const Op& op : afterwards_) emit(op);
  } catch (const Lacking&) {
    program.code.resize(first_operation_);
    std::erase_if(jumps_, [&](size_t jump) { return jump >= first_operation_; });
    std::string text = fmt::format("the instruction {}", statement.name);
    for (const std::string_view modifier : statement.modifiers)
      text += fmt::format(".{}", modifier);
    for (const Operand& operand : statement.operands) {
      const bool is_symbol = operand.kind == Operand::named && !is_register(operand);
      if (is_symbol) text += " " + source_name(operand.name);
    }
    emit(reach_missing).mode = static_cast<uint32_t>(program.missing.size());
    program.missing.push_back(text);
  }
}

size_t Decoder::find_label(const Operand& label) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    const auto found = scope->labels.find(label.name);
    if (found != scope->labels.end()) return found->second;
  }
  refuse(fmt::format("there is no label \"{}\"", label.name));
}

void Decoder::aim_at(const Operand& label) {
  program.code.back().offset = static_cast<int64_t>(find_label(label));
  jumps_.push_back(program.code.size() - 1);
}

size_t Decoder::aim_at_table(const Operand& table) {
  const std::vector<Operand>& labels = body_->statements[find_label(table)].operands;
  program.code.back().list = static_cast<uint32_t>(program.lists.size());
  for (const Operand& label : labels) {
    table_entries_.push_back(program.lists.size());
    program.lists.push_back(static_cast<uint32_t>(find_label(label)));
  }
  return labels.size();
}

Program decode_kernel(Module& module, const ptx::Function& kernel) {
  return Decoder(module, kernel).take_program();
}

}  // namespace sf::simt
