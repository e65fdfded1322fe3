// Finds an index that wraps in 32 bits. A signed one mostly lands out of bounds, but an unsigned
// one lands at a wrong place inside. So integer arithmetic is also done without limit, and an
// access is a fault if that gives another address, in a buffer. A hash, which wraps on purpose,
// gives none.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fuzz/simt/machine/access.h"

namespace sf::simt {
namespace {

int64_t extended(uint64_t value, size_t bytes, bool is_signed) {
  if (bytes == 8) return static_cast<int64_t>(value);
  return is_signed ? int64_t{static_cast<int32_t>(value)} : int64_t{static_cast<uint32_t>(value)};
}

Unwrapped unwrapped(const Warp& warp, Slot slot, size_t bytes, bool is_signed, int lane) {
  const uint64_t actual = warp.value(slot, bytes, lane);
  const auto found = warp.unwrapped.find(slot);
  if (found != warp.unwrapped.end()) {
    const Unwrapped& known = found->second[lane];
    if (known.origin != nullptr && known.actual == actual) return known;
  }
  return {actual, extended(actual, bytes, is_signed)};
}

using Operands = std::array<Unwrapped, 3>;

Operands operands_of(const Warp& warp, const Op& op, int lane) {
  const auto& [kind, source_bytes, result_bytes, is_signed] = op.arithmetic;
  // Only an operation that widens says what its operands are. Others add -1 as 0xffffffff.
  const bool reads_signed = is_signed || result_bytes <= source_bytes;
  Operands operands{};
  for (size_t index = 0; index < operands.size() && op.sources[index] != 0; ++index) {
    size_t bytes = source_bytes;
    if (index == 2) bytes = kind == Arithmetic::select ? 4 : result_bytes;
    if (index == 1 && kind == Arithmetic::shift) bytes = 4;
    operands[index] = unwrapped(warp, op.sources[index], bytes, reads_signed, lane);
  }
  return operands;
}

std::optional<uint64_t> exact_result(const Op& op, const Operands& operands, uint64_t actual) {
  const auto& [first, second, third] = operands;
  const auto a = static_cast<uint64_t>(first.exact);
  const auto b = static_cast<uint64_t>(second.exact);
  switch (op.arithmetic.kind) {
    case Arithmetic::copy:
      return a;
    case Arithmetic::add:
      return a + b;
    case Arithmetic::subtract:
      return a - b;
    case Arithmetic::multiply:
      return a * b;
    case Arithmetic::multiply_add:
      return (a * b) + third.exact;
    case Arithmetic::shift:
      return b < 32 ? std::optional(a << b) : std::nullopt;
    case Arithmetic::select:
      return third.actual != 0 ? a : b;
    default:
      // Compilers use `or` to add, and `and` to round down. Any other use makes a new number.
      for (const Unwrapped& operand : {first, second}) {
        const uint64_t change = actual - operand.actual;
        if (operand.origin != nullptr && change + (1 << 24) < 1 << 25)
          return operand.exact + change;
      }
      return std::nullopt;
  }
}

}  // namespace

std::vector<uint64_t> sample_of(Extent grid) {
  const auto along = [](uint64_t size) {
    return std::set<uint64_t>{0, (size - 1) / 2, size / 2, size - std::min<uint64_t>(size, 2),
                              size - 1};
  };
  std::vector<uint64_t> blocks;
  for (const uint64_t z : std::set<uint64_t>{0, grid.z - 1}) {
    for (const uint64_t y : std::set<uint64_t>{0, grid.y / 2, grid.y - 1}) {
      for (const uint64_t x : along(grid.x)) blocks.push_back((((z * grid.y) + y) * grid.x) + x);
    }
  }
  return blocks;
}

void run_exactly(Warp& warp, const Op& op) {
  const Arithmetic& arithmetic = op.arithmetic;
  if (arithmetic.kind == Arithmetic::other) return op.run(warp, op);
  std::array<Operands, lanes> all;
  for (const int lane : Each(warp.mask)) all[lane] = operands_of(warp, op, lane);
  op.run(warp, op);
  for (const int lane : Each(warp.mask)) {
    const uint64_t actual = warp.value(op.result, arithmetic.result_bytes, lane);
    const std::optional<uint64_t> exact = exact_result(op, all[lane], actual);
    if (!exact || static_cast<int64_t>(*exact) == extended(actual, arithmetic.result_bytes, true)) {
      const auto found = warp.unwrapped.find(op.result);
      if (found != warp.unwrapped.end()) found->second[lane] = {};
      continue;
    }
    const auto earlier = std::ranges::find_if(all[lane], &Unwrapped::origin);
    warp.unwrapped[op.result][lane] = {actual, static_cast<int64_t>(*exact),
                                       earlier != all[lane].end() ? earlier->origin : &op};
  }
}

void check_for_overflow(const Warp& warp, const Op& op, const Transfer& transfer,
                        std::string_view verb) {
  if (!warp.unwrapped.contains(transfer.base)) return;
  const Run& run = *warp.run;
  for (const int lane : Each(transfer.mask)) {
    const uint64_t address = transfer.addresses[lane];
    if (window::of(address) != 0) continue;
    const Unwrapped base = unwrapped(warp, transfer.base, 8, true, lane);
    const uint64_t meant = address + (base.exact - base.actual);
    const Buffer* buffer = buffer_near(meant);
    if (base.origin == nullptr || buffer == nullptr || !buffer->holds(meant, transfer.size))
      continue;
    const std::vector<View> views = views_of(run.launch);
    run.stop(
        cause::index_overflow,
        fmt::format("an index overflows 32 bits: a {} that is meant for {} goes to {}", verb,
                    name_of_place(*buffer, meant, views), name_of_place(*buffer, address, views)),
        {{"computed", run.program.lines_of(*base.origin)},
         run.step(verb, warp.first_thread + lane, op)});
  }
}

}  // namespace sf::simt
