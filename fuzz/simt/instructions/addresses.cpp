#include "fuzz/simt/instructions/addresses.h"

namespace sf::simt {

Op addressing(Decoder& decoder, size_t operand, Space space, MemoryMode mode) {
  const Operand& address = decoder.operand(operand);
  Op op = decoder.address(address);
  if (space == Space::generic) space = decoder.space_of(address);
  mode.is_narrow = op.mode == 4 ? 1 : 0;
  if (space == Space::shared) mode.window = window::shared >> 56;
  if (space == Space::local || space == Space::param) mode.window = window::local >> 56;
  op.mode = std::bit_cast<uint32_t>(mode);
  return op;
}

Transfer transfer_of(const Warp& warp, const Op& op, uint32_t size) {
  const MemoryMode mode = memory_mode(op);
  Transfer transfer;
  transfer.mask = warp.mask;
  transfer.size = size;
  transfer.manner = static_cast<Manner>(mode.manner);
  transfer.is_deaf = mode.is_deaf != 0;
  transfer.base = op.sources[0];
  const uint64_t base = uint64_t{mode.window} << 56;
  const uint64_t kept = base != 0 ? UINT32_MAX : UINT64_MAX;
  const uint64_t offset = op.offset;
  const auto fill = [&](const auto* values) {
    for (int lane = 0; lane < lanes; ++lane) {
      transfer.addresses[lane] = base | ((values[lane] + offset) & kept);
    }
  };
  mode.is_narrow != 0 ? fill(warp.at<uint32_t>(op.sources[0]))
                      : fill(warp.at<uint64_t>(op.sources[0]));
  return transfer;
}

void take_cache_hints(Decoder& decoder) {
  while (decoder.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc", "weak"}) >= 0 ||
         !decoder.take_starting("L1").empty() || !decoder.take_starting("L2").empty()) {
  }
}

void run_fence(Warp& warp, const Op& op) { warp.run->races.fence(warp, op.mode != 0); }

Manner take_manner(Decoder& decoder, Manner otherwise) {
  if (decoder.take("volatile")) return Manner::marked_volatile;
  decoder.take("mmio");
  const int order = decoder.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  const bool is_for_block = decoder.take_one_of({"cta", "gpu", "sys"}) == 0;
  if (order >= 2) decoder.emit(run_fence).mode = is_for_block ? 0 : 1;
  if (is_for_block) return Manner::block_atomic;
  return order >= 0 && otherwise == Manner::plain ? Manner::atomic : otherwise;
}

std::vector<Slot> results_in(Decoder& decoder, size_t operand, size_t count, Type type) {
  std::vector<Slot> slots;
  for (const Operand& one : decoder.elements(operand, count))
    slots.push_back(decoder.result(one, type));
  return slots;
}

std::vector<Slot> sources_in(Decoder& decoder, size_t operand, size_t count, Type type) {
  std::vector<Slot> slots;
  for (const Operand& one : decoder.elements(operand, count))
    slots.push_back(decoder.source(one, type));
  return slots;
}

}  // namespace sf::simt
