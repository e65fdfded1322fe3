#include "fuzz/simt/machine/module.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace sf::simt {
namespace {

Fault unreadable(const ptx::Error& error) {
  return {cause::unsupported, fmt::format("simt cannot read the PTX: {}", error.what())};
}

}  // namespace

Module::Module(std::string text) : text_(std::move(text)) {
  try {
    syntax_ = ptx::read_module(text_);
  } catch (const ptx::Error& error) {
    throw unreadable(error);
  }
}

Module::~Module() {
  for (const auto& [name, buffer] : variables_) release(*buffer);
}

const Program& Module::kernel(std::string_view symbol) {
  if (const auto known = kernels_.find(symbol); known != kernels_.end()) return *known->second;
  const auto found = syntax_.functions.find(symbol);
  if (found == syntax_.functions.end() || !found->second.is_kernel || found->second.body.empty()) {
    throw Fault{cause::unsupported, fmt::format("the PTX has no kernel {}", source_name(symbol))};
  }
  try {
    auto program = std::make_unique<Program>(decode_kernel(*this, found->second));
    return *kernels_.emplace(symbol, std::move(program)).first->second;
  } catch (const ptx::Error& error) {
    throw unreadable(error);
  }
}

Buffer* Module::variable(std::string_view symbol) {
  if (const auto known = variables_.find(symbol); known != variables_.end()) return known->second;
  const auto found = std::ranges::find(syntax_.variables, symbol, &ptx::Variable::name);
  if (found == syntax_.variables.end() || found->is_extern ||
      (found->space != ptx::Space::global && found->space != ptx::Space::constant)) {
    return nullptr;
  }
  constexpr uint64_t most_bytes = 1 << 28;
  const Residence residence = found->is_managed ? Residence::device_and_host : Residence::device;
  Buffer* buffer = found->bytes() <= most_bytes ? allocate(found->bytes(), residence) : nullptr;
  if (buffer == nullptr) {
    throw Fault{cause::unsupported, fmt::format("simt has no room for {}", source_name(symbol))};
  }
  buffer->view = {.name = source_name(symbol)};
  variables_[found->name] = buffer;
  initialise(*found, *buffer);
  return buffer;
}

void Module::initialise(const ptx::Variable& variable, Buffer& buffer) {
  std::memset(buffer.data, 0, buffer.size);
  std::byte* next = buffer.data;
  for (const ptx::Operand& value : variable.initialiser) {
    uint64_t bits = literal_as(value, variable.type);
    if (value.kind == ptx::Operand::named) {
      const Buffer* target = this->variable(value.name);
      bits += target != nullptr ? target->start : address_of_function(value.name);
    }
    if (value.byte_mask != 0) bits >>= std::countr_zero(value.byte_mask);
    std::memcpy(next, &bits, std::min<size_t>(variable.type.bytes, sizeof bits));
    next += variable.type.bytes;
  }
}

uint64_t Module::address_of_function(std::string_view symbol) const {
  const auto found = syntax_.functions.find(symbol);
  if (found == syntax_.functions.end()) return 0;
  return window::function + (found->first.data() - text_.data());
}

uint64_t literal_as(const ptx::Operand& number, ptx::Type type) {
  if (type.kind == ptx::Type::predicate) return number.bits != 0 ? all_lanes : 0;
  if (type.kind != ptx::Type::real || type.is_pair || type.bytes < 4) return number.bits;
  double value = static_cast<double>(static_cast<int64_t>(number.bits));
  if (number.kind == ptx::Operand::real32) {
    if (type.bytes == 4) return number.bits;
    value = std::bit_cast<float>(static_cast<uint32_t>(number.bits));
  } else if (number.kind == ptx::Operand::real64) {
    value = std::bit_cast<double>(number.bits);
  }
  return type.bytes == 8 ? std::bit_cast<uint64_t>(value)
                         : std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace sf::simt
