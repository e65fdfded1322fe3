// The functions that a device provides: printf, assert, malloc and free.
#include <fmt/format.h>
#include <fmt/printf.h>

#include "fuzz/simt/instructions/addresses.h"

namespace sf::simt {
namespace {

/// One lane's call.
struct Caller {
  Warp& warp;
  const Op& op;
  int lane;

  const Call& call() const { return warp.program().calls[op.mode]; }

  uint64_t argument(size_t index) const {
    const Variable& variable = call().arguments[index];
    uint64_t value = 0;
    std::memcpy(&value, warp.frame(lane) + variable.offset, std::min<size_t>(variable.size, 8));
    return value;
  }

  void give(uint64_t value) const {
    for (const Variable& result : call().results) {
      std::memcpy(warp.frame(lane) + result.offset, &value, std::min<size_t>(result.size, 8));
    }
  }

  uint64_t read(uint64_t address, uint32_t size) const {
    Transfer transfer{{}, bit(lane), size};
    transfer.addresses[lane] = address;
    std::array<std::byte, size_t{lanes} * 8> values;
    load(warp, op, transfer, values.data());
    uint64_t value = 0;
    std::memcpy(&value, values.data() + (size_t{size} * lane), size);
    return value;
  }

  std::string text_at(uint64_t address) const {
    std::string text;
    while (address != 0 && text.size() < 1 << 16) {
      const auto c = static_cast<char>(read(address++, 1));
      if (c == 0) break;
      text += c;
    }
    return text;
  }
};

std::string formatted(const Caller& caller, const std::string& format, uint64_t arguments) {
  const auto next = [&](uint32_t size) {
    arguments = ((arguments + size - 1) / size * size) + size;
    return caller.read(arguments - size, size);
  };
  const auto convert = [&](const std::string& field) {
    const char letter = field.back();
    if (letter == '%') return std::string("%");
    if (letter == 's') return fmt::sprintf(field, caller.text_at(next(8)));
    if (letter == 'p') return fmt::format("{:#x}", next(8));
    if (std::string_view("fFeEgGaA").find(letter) != field.npos)
      return fmt::sprintf(field, value_of<double>(next(8)));
    if (field.find_first_of("lz") != field.npos)
      return fmt::sprintf(field, static_cast<long long>(next(8)));
    return fmt::sprintf(field, static_cast<int>(next(4)));
  };
  std::string text;
  for (size_t at = 0; at < format.size();) {
    const size_t end = format[at] == '%' ? format.find_first_of("%csdiouxXpfFeEgGaA", at + 1) : at;
    if (end == at || end == format.npos) {
      text += format[at++];
      continue;
    }
    const std::string field = format.substr(at, end + 1 - at);
    try {
      text += field.size() > 8 ? field : convert(field);
    } catch (const fmt::format_error&) {
      text += field;
    }
    at = end + 1;
  }
  return text;
}

void print(const Caller& caller) {
  // As much as a device's buffer holds.
  constexpr size_t most = 8 << 20;
  const std::string text =
      formatted(caller, caller.text_at(caller.argument(0)), caller.argument(1));
  if (caller.warp.run->printed.size() < most) caller.warp.run->printed += text;
  caller.give(0);
}

void fail_assertion(const Caller& caller) {
  const Run& run = *caller.warp.run;
  Fault::Step step = run.step("reached", caller.warp.first_thread + caller.lane, caller.op);
  if (step.lines.empty())
    step.lines = {{caller.text_at(caller.argument(1)), static_cast<int>(caller.argument(2))}};
  throw fault_in(run.launch, cause::device_assert,
                 fmt::format("the assertion `{}` failed", caller.text_at(caller.argument(0))),
                 {step});
}

void allocate_on_heap(const Caller& caller) {
  // The size of a device's heap, unless the program raises it.
  constexpr uint64_t most = 8 << 20;
  const Buffer* buffer =
      caller.argument(0) <= most ? allocate(caller.argument(0), Residence::device) : nullptr;
  if (buffer == nullptr) caller.warp.run->lacks(caller.warp, caller.op, "room for this malloc");
  caller.warp.run->has_used_heap = true;
  caller.give(buffer->start);
}

void free_on_heap(const Caller& caller) {
  const uint64_t address = caller.argument(0);
  if (address == 0) return;
  Run& run = *caller.warp.run;
  Buffer* buffer = buffer_near(address);
  if (buffer == nullptr || buffer->start != address || !buffer->is_live()) {
    throw fault_in(run.launch, cause::invalid_free, "freed what is not the start of a live buffer",
                   {run.step("called", caller.warp.first_thread + caller.lane, caller.op)});
  }
  run.has_used_heap = true;
  release(*buffer);
}

template <void (*function)(const Caller&)>
void in_each_lane(Warp& warp, const Op& op) {
  for (const int lane : Each(warp.mask)) function({warp, op, lane});
}

}  // namespace

void decode_builtin(Decoder& decoder, std::string_view name, uint32_t call) {
  const std::map<std::string_view, std::pair<Handler, size_t>> builtins = {
      {"vprintf", {in_each_lane<print>, 2}},
      {"__assertfail", {in_each_lane<fail_assertion>, 5}},
      {"malloc", {in_each_lane<allocate_on_heap>, 1}},
      {"free", {in_each_lane<free_on_heap>, 1}}};
  const auto found = builtins.find(name);
  if (found == builtins.end() ||
      decoder.program.calls[call].arguments.size() != found->second.second)
    Decoder::lacks();
  decoder.emit(found->second.first).mode = call;
}

}  // namespace sf::simt
