// Finds races by what orders two accesses, so the order in which threads ran does not matter.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "fuzz/simt/machine/doubts.h"
#include "fuzz/simt/machine/warp.h"

namespace sf::simt {

enum class Manner : uint8_t {
  plain,
  marked_volatile,
  /// Also a load or store that names a scope.
  atomic,
  /// A plain read beside this is how its loop starts.
  compare_and_swap,
  /// Atomic only among the threads of a block.
  block_atomic,
};

struct Stamp {
  /// 0 for no access.
  Time time;
  ThreadId thread;
  uint32_t site : 29;
  Manner manner : 3;
};

/// The latest plain write and the latest other one; or two reads, by different warps if possible.
using Stamps = std::array<Stamp, 2>;

/// The history of 1 KiB, in cells as large as its smallest access.
struct Page {
  static constexpr size_t size = 1024;
  Stamps* writes;
  Stamps* reads;
  /// Of global memory that is written, what it held before the run.
  std::byte* before;
  /// What the latest writes replaced. Only the experiment with stale reads keeps it.
  std::byte* replaced;
  /// Its bytes, or 0 for a page that no thread has touched.
  uint32_t cell;
};

/// Of a buffer, or of a block's shared memory.
struct History {
  std::byte* data;
  size_t size;
  Page* pages;
  bool is_shared;
};

/// What the lanes of a warp have in common as they touch one buffer or variable.
struct Access {
  Warp& warp;
  const Op& op;
  History& history;
  /// The address that the history's first byte would have.
  uint64_t origin;
  /// A power of two, up to 16.
  uint32_t size;
  Manner manner;
  /// An atomic whose result is not used, and so tells its thread nothing.
  bool is_deaf;
};

/// Accesses before this need no closer look.
inline Time horizon_of(const Access& access) {
  return access.history.is_shared ? access.warp.block->synchronised : 1;
}

class Races {
 public:
  /// For the lanes of `mask`, whose values lie `stride` apart.
  void read(const Access& access, Mask mask, const uint64_t* addresses, std::byte* values,
            size_t stride);
  void write(const Access& access, Mask mask, const uint64_t* addresses, const std::byte* values,
             size_t stride);

  // history.cpp

  explicit Races(Run& run);
  History* new_history(std::byte* data, size_t size, bool is_shared);
  History& history_of(Buffer& buffer);

  // ordering.cpp

  /// The warps of `waiting` come after all that those of `arrived` have done.
  void synchronise(Block& block, Mask arrived, Mask waiting);
  /// Each lane of `warp.mask` has met the lanes of `present` in its entry of `members`.
  void meet(Warp& warp, const Mask* members, Mask present, bool orders_writes);
  void fence(Warp& warp, bool is_for_device);

  /// Once the run has ended, and before the next.
  std::vector<Footprint> footprints() const;

  /// The pages of global memory that the run has written.
  struct Written {
    std::byte* data;
    std::span<const std::byte> before;
  };
  std::vector<Written> written;

 private:
  bool is_ordered(const Stamp& earlier, const Access& access, int lane, bool was_read) const;
  void signal(const Block& block);
  void publish(const Warp& warp, uint64_t address);
  void acquire(Warp& warp, int lane, uint64_t address);

  Page& page_for(const Access& access, size_t offset, bool is_write);
  void open_page(const Access& access, Page& page, size_t offset, bool is_write);
  /// The usual access to global memory, which cannot race yet: the first lanes touch cells that lie
  /// in a row, and that nothing has touched. If it is one, this stamps them.
  bool stamp_first_touch(const Access& access, Mask mask, const uint64_t* addresses, bool is_write);

  // conflicts.cpp

  void doubt_read(const Access& access, int lane, size_t offset, std::byte* value);
  void read_early(const Access& access, int lane, size_t offset, std::byte* value);
  bool doubt_write(const Access& access, int lane, size_t offset, const std::byte* value);
  void keep_replaced(const Access& access, int lane, size_t offset, const std::byte* value);
  bool knows_same_value(const Access& access, int lane, size_t offset) const;
  Fault describe(const Access& access, int lane, size_t offset, std::string_view verb,
                 const Stamp& earlier, std::string_view earlier_verb) const;

  /// What a block's fences have covered: each thread's accesses before these times.
  using Fenced = std::vector<Time>;

  Run& run_;
  uint64_t number_;
  std::vector<Buffer*> touched_;
  /// By the block's number: its fences of any scope, and those for the device.
  std::unordered_map<uint32_t, std::array<Fenced, 2>> fences_;
  /// By the block's number, its last barrier before an atomic or volatile write to global memory.
  std::vector<Time> signalled_;
  /// By a flag's address, the latest fence before a write to it.
  std::unordered_map<uint64_t, Time> flags_;
  /// Each is stale once, so that a thread that waits for a value gets it.
  std::set<std::tuple<ThreadId, uint64_t, uint32_t>> stale_reads_;
  /// Beside Page::replaced: for a byte, the earlier writes of the value that it has now.
  std::map<const std::byte*, std::vector<Stamp>> same_writes_;
  /// The addresses at which a second writer has had its turn.
  std::set<uint64_t> raced_;
};

}  // namespace sf::simt
