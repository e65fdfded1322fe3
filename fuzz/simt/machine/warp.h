// The state of a running warp and of its block.
#pragma once

#include <bit>
#include <cstddef>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "fuzz/simt/machine/launch.h"

namespace sf::simt {

/// Advances whenever threads synchronise. An access at a time before that is ordered by it.
using Time = uint32_t;
/// The block's number in the run, and below it ten bits for the thread.
using ThreadId = uint32_t;
inline constexpr int block_shift = 10;

/// `for (const int lane : Each(mask))`
class Each {
 public:
  explicit Each(Mask mask) : rest_(mask) {}
  Each begin() const { return *this; }
  static Each end() { return Each(0); }
  int operator*() const { return std::countr_zero(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const Each&) const = default;

 private:
  Mask rest_;
};

constexpr Mask bit(int lane) { return Mask{1} << lane; }

/// Lanes that are at the same operation.
struct Path {
  enum State : uint8_t { ready, yielded, at_collective, at_barrier };
  /// A path that waits is past its operation.
  const Op* next;
  Mask mask;
  State state = ready;
};

/// A `cp.async` that has read its source. It lands as late as it may.
struct AsyncCopy {
  const Op* op;
  Mask mask;
  /// For each lane, how many groups it had committed before.
  std::array<uint32_t, lanes> groups;
  std::array<uint64_t, lanes> addresses;
  std::array<std::byte, size_t{lanes} * 16> values;
};

/// What a register would hold had nothing wrapped. It lapses when the register is no longer
/// `actual`.
struct Unwrapped {
  uint64_t actual = 0;
  int64_t exact = 0;
  const Op* origin = nullptr;
};

struct Block;
class Run;

struct Warp {
  std::array<std::byte*, 2> banks{};
  /// The running path goes on until `next` reaches `limit`, where another is due.
  const Op* next = nullptr;
  const Op* limit = nullptr;
  Mask active = 0;
  /// Those of `active` whose guard is true.
  Mask mask = 0;
  Mask alive = 0;
  std::vector<Path> paths;

  Run* run = nullptr;
  Block* block = nullptr;
  int index = 0;
  ThreadId first_thread = 0;
  /// Since it last yielded.
  uint32_t loops = 0;
  uint32_t polls = 0;

  /// When it last synchronised with each warp of the block, and with itself.
  std::array<Time, lanes> known{};
  /// When all its lanes last met, as at a shuffle. That orders earlier reads, but not writes.
  Time met = 0;
  /// The same two for pairs of lanes, once a part of the warp has synchronised.
  std::vector<Time> pair_known;
  std::vector<Time> pair_met;
  /// For each lane, the latest fence that it has heard of through a flag.
  std::array<Time, lanes> acquired{};
  Mask has_just_fenced = 0;

  std::vector<uint64_t> registers;
  /// A frame for each lane.
  std::vector<std::byte> frames;
  std::deque<AsyncCopy> copies;
  std::array<uint32_t, lanes> committed_groups{};
  std::unordered_map<Slot, std::array<Unwrapped, lanes>> unwrapped;

  template <class Value>
  Value* at(Slot slot) const {
    return reinterpret_cast<Value*>(banks[slot & 1] + slot);
  }
  uint64_t value(Slot slot, size_t bytes, int lane) const {
    return bytes == 8 ? at<uint64_t>(slot)[lane] : at<uint32_t>(slot)[lane];
  }
  const Program& program() const;
  const uint32_t* list(const Op& op) const { return program().lists.data() + op.list; }
  std::byte* frame(int lane) { return frames.data() + (size_t{program().frame_bytes} * lane); }

  /// The lanes of `which` leave the running path.
  void split(Mask which, const Op* target, Path::State state = Path::ready);
  /// The lanes of `mask` go to `target`.
  void jump(const Op* target);
  void exit();
};

struct Barrier {
  /// A bit for each warp.
  Mask arrived = 0;
  Mask waiting = 0;
};

struct Block {
  Extent position;
  uint32_t number = 0;
  std::vector<Warp> warps;
  /// A bit for each warp.
  Mask live_warps = 0;
  std::array<Barrier, 16> barriers{};
  std::vector<std::byte> shared;
  History* history = nullptr;
  Time started = 0;
  /// The last barrier of the whole block.
  Time synchronised = 0;
  Time fenced = 0;
  /// Its last atomic or volatile read of global memory.
  Time listened = 0;
  uint64_t loops = 0;
  /// It may be waiting for a block that has not started.
  bool has_polled = false;
};

// barriers.cpp

/// The Handler of every shuffle and vote. The operation has its mask in `sources[0]`, the value
/// that each lane brings in `sources[1]`, and that value's bytes in `offset`.
void meet(Warp& warp, const Op& op);
/// For an operation that needs the whole warp. False if the lanes have to wait, and will run it
/// anew.
bool has_converged(Warp& warp, const Op& op);
/// Ends the collectives whose lanes have all arrived, and says if there was one.
bool finish_collectives(Warp& warp);

/// In a barrier's `mode`. It has its number in `sources[0]`, and may have a count of threads in
/// `sources[1]` and a predicate in `sources[2]`.
struct BarrierMode {
  enum : uint8_t { sync, count, all, any, reduction = 3, is_aligned = 4 };
};
/// All the warp's lanes are at barriers, or else `passing` is a `bar.arrive` that they go through.
void arrive(Warp& warp, const Op* passing = nullptr);
/// Opens a barrier at which all living warps wait, and says if there was one.
bool open_full_barrier(Block& block);
/// No lane of the block can run. Reports that, and lets them go on if it is suppressed.
void break_deadlock(Block& block);

}  // namespace sf::simt
