// What the instructions that touch memory have in common.
#pragma once

#include "fuzz/simt/instructions/tables.h"
#include "fuzz/simt/machine/access.h"

namespace sf::simt {

/// The `mode` of such an operation.
struct MemoryMode {
  uint32_t is_narrow : 1 = 0;
  /// The top byte of the space's generic addresses.
  uint32_t window : 8 = 0;
  uint32_t elements : 5 = 1;
  uint32_t manner : 3 = 0;
  uint32_t kind : 14 = 0;
  uint32_t is_deaf : 1 = 0;
};

inline MemoryMode memory_mode(const Op& op) { return std::bit_cast<MemoryMode>(op.mode); }

/// An operation for the address in an operand, with `sources[0]` and `offset` taken.
Op addressing(Decoder& decoder, size_t operand, Space space, MemoryMode mode = {});
/// For the lanes of `warp.mask`.
Transfer transfer_of(const Warp& warp, const Op& op, uint32_t size);

/// Such as `.L2::128B`, which changes no result.
void take_cache_hints(Decoder& decoder);

/// From `.relaxed.gpu` and its like. Emits the fence of a release.
Manner take_manner(Decoder& decoder, Manner otherwise);

/// Of each register in an operand, for `Op::list`.
std::vector<Slot> results_in(Decoder& decoder, size_t operand, size_t count, Type type);
std::vector<Slot> sources_in(Decoder& decoder, size_t operand, size_t count, Type type);

void run_fence(Warp& warp, const Op& op);
void decode_async_copy(Decoder& decoder);

}  // namespace sf::simt
