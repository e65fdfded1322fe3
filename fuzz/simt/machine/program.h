// A kernel and the functions that it calls, decoded into operations on whole warps.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fuzz/simt/machine/fault.h"
#include "fuzz/simt/ptx/module.h"

namespace sf::simt {

inline constexpr int lanes = 32;
/// A bit for each lane.
using Mask = uint32_t;
inline constexpr Mask all_lanes = ~Mask{0};

/// Where a register's 32 values are: an offset into the warp's registers or, if it is odd, into the
/// program's constants. Values take 8 bytes, or else 4. A predicate is 0 or all ones. Slot 0 is
/// none.
using Slot = uint32_t;

struct Warp;
struct Op;
using Handler = void (*)(Warp&, const Op&);
/// Ends a shuffle or a vote for `warp.mask`, given what the lanes of `present` brought to it.
using Finisher = void (*)(Warp&, const Op&, Mask present, const uint64_t* values);

/// What an operation is to the search for index overflow.
struct Arithmetic {
  enum Kind : uint8_t { other, copy, add, subtract, multiply, multiply_add, shift, mask, select };
  Kind kind = other;
  uint8_t source_bytes = 0;
  uint8_t result_bytes = 0;
  bool is_signed = false;
};

struct Op {
  Handler run = nullptr;
  Slot guard = 0;
  /// All ones for a guard that is negated.
  Mask negation = 0;
  Slot result = 0;
  std::array<Slot, 4> sources{};
  /// Each handler has its own use for these three. `list` is an index of `Program::lists`.
  uint32_t mode = 0;
  uint32_t list = 0;
  int64_t offset = 0;
  Finisher finish = nullptr;
  Arithmetic arithmetic;
  /// An index of `Program::locations`, or -1.
  int location = -1;
  /// For coverage: a bit each for having run in no lane, in some and in all.
  mutable uint8_t outcomes = 0;
};

/// Shared and local variables have 32-bit addresses, each alone in the middle of a stretch.
namespace window {
inline constexpr uint64_t shared = uint64_t{0xF1} << 56;
/// Parameters too.
inline constexpr uint64_t local = uint64_t{0xF2} << 56;
inline constexpr uint64_t function = uint64_t{0xF3} << 56;
inline constexpr int stretch_shift = 20;
inline constexpr uint32_t most_bytes = 1 << (stretch_shift - 1);
inline constexpr size_t most_variables = (size_t{1} << (32 - stretch_shift)) - 2;

constexpr uint32_t address_of_variable(size_t index) {
  return static_cast<uint32_t>((index + 1) << stretch_shift) + most_bytes;
}
constexpr uint64_t of(uint64_t address) { return address >> 56 << 56; }
}  // namespace window

/// In a block's shared memory, a thread's frame or the launch's arguments.
struct Variable {
  std::string name;
  uint32_t offset = 0;
  uint32_t size = 0;
  bool is_argument = false;
};

/// A function has its registers and its frame to itself, and so cannot call itself.
struct Callee {
  uint32_t entry = 0;
  /// Holds the operation to return to, or 0.
  Slot link = 0;
  std::vector<Variable> parameters;
  std::vector<Variable> results;
};

struct Call {
  std::vector<Variable> arguments;
  std::vector<Variable> results;
};

/// A register that has its value from the start.
struct Special {
  Slot slot;
  uint64_t (*value)(const Warp&, int lane);
  bool depends_on_block;
};

struct Program {
  /// As in the source.
  std::string name;
  std::vector<Op> code;
  uint32_t entry = 0;
  std::vector<uint32_t> lists;
  std::vector<uint64_t> constants;
  size_t register_bytes = 0;
  std::vector<Special> specials;

  std::vector<Variable> parameters;
  uint32_t argument_bytes = 0;
  /// The first stands for the dynamic shared memory, which follows the rest.
  std::vector<Variable> shared = {{"the dynamic shared memory"}};
  uint32_t shared_bytes = 0;
  /// Those whose address is taken.
  std::vector<Variable> locals;
  uint32_t frame_bytes = 0;
  uint64_t most_threads = 0;
  uint64_t required_threads = 0;

  /// By their addresses.
  std::map<uint64_t, Callee> callees;
  std::vector<Call> calls;
  /// The instructions that simt lacks, in case one is reached.
  std::vector<std::string> missing;

  std::vector<ptx::Location> locations;
  const std::map<int, std::string>* files = nullptr;

  /// For Fault::Step. With `falls_back`, code that is a library's throughout has its innermost
  /// line.
  std::vector<SourceLine> lines_of(const Op& op, bool falls_back = true) const;
};

/// "scale<float>" from the mangled "void (anonymous namespace)::scale<float>(float*, int)".
std::string source_name(std::string_view symbol);

}  // namespace sf::simt
