// The machine, which runs PTX on the CPU and checks it.
//
// link.cpp and ../instructions decode a kernel once. launch.cpp checks a launch, and scheduler.cpp
// runs it, a warp at a time. access.cpp checks each address, and races.cpp stamps each access
// and hands those that may race to conflicts.cpp. A race or an undefined value is only a doubt:
// doubts.cpp runs the launch again to see if it matters.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "fuzz/simt/machine/footprint.h"
#include "fuzz/simt/machine/memory.h"
#include "fuzz/simt/machine/program.h"

namespace sf::simt {

struct Extent {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  uint64_t volume() const { return uint64_t{x} * y * z; }
  /// The position that is `linear`th, with x running fastest.
  Extent at(uint64_t linear) const {
    return {static_cast<uint32_t>(linear % x), static_cast<uint32_t>(linear / x % y),
            static_cast<uint32_t>(linear / x / y)};
  }
};

struct Launch {
  const Program* program = nullptr;
  Extent grid;
  Extent block;
  size_t dynamic_shared_bytes = 0;
  /// What cudaFuncSetAttribute has allowed, if anything.
  std::optional<size_t> shared_allowance;
  /// Laid out as `program->parameters` says.
  std::vector<std::byte> arguments;
  /// See Buffer::freed_at.
  uint64_t serial = 0;
  bool is_cooperative = false;
  /// Triton keeps a warp's lanes together, and relies on that.
  bool is_in_lockstep = false;
  /// For the barrier of a cooperative launch.
  uintptr_t workspace = 0;
  /// Runs only a few blocks, and looks for index overflow in place of races.
  bool is_sampled = false;

  // For reports.
  std::vector<View> views;
  std::string configuration;
};

/// Throws Fault if a GPU would refuse it.
void check_limits(const Launch& launch);

struct Outcome {
  std::optional<Fault> fault;
  /// By the kernel's printf.
  std::string printed;
  /// A sampled block was left before it ended.
  bool was_cut_short = false;
  std::vector<Footprint> footprints;
};

/// A check tells the rounding of TF32 from a fault by running the kernel again without it.
struct Tf32 {
  bool was_used = false;
  bool is_rounded = true;
};
inline Tf32 tf32;

/// A long launch is no hang while its blocks keep ending.
inline void (*on_block_end)() = nullptr;

/// See Control::trace_branches.
inline void (*on_comparison)(uint64_t place, int64_t left, int64_t right,
                             bool right_is_constant) = nullptr;

Outcome execute(const Launch& launch);

}  // namespace sf::simt
