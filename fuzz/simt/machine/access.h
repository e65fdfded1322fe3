// Loads, stores and atomics: each address is checked before it is used.
#pragma once

#include <array>
#include <functional>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {

struct Transfer {
  /// Generic addresses, for the lanes of `mask`.
  std::array<uint64_t, lanes> addresses;
  Mask mask;
  /// A power of two, up to 16. Each lane's value is this far from the last.
  uint32_t size;
  Manner manner = Manner::plain;
  /// See Access::is_deaf.
  bool is_deaf = false;
  /// The register that the addresses come from.
  Slot base = 0;
};

void load(Warp& warp, const Op& op, const Transfer& transfer, std::byte* values);
void store(Warp& warp, const Op& op, const Transfer& transfer, const std::byte* values);
/// `change` gets each lane's value in turn.
void update(Warp& warp, const Op& op, const Transfer& transfer,
            const std::function<void(int lane, std::byte* value)>& change);

}  // namespace sf::simt
