#include "fuzz/simt/races.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <bit>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "fuzz/simt/scheduler.h"

namespace sf::simt {

std::vector<DoubtfulStore> doubtful_stores;

namespace {

constexpr size_t widest_cell = 16;
constexpr size_t most_cells = size_t{1} << 31;
/// The pages of this many stay in memory between launches.
constexpr size_t kept_cells = size_t{1} << 22;

Cell* cell_pool = nullptr;
size_t cells_used = 0;

Cell* take_cells(size_t count) {
  if (cell_pool == nullptr) {
    cell_pool = static_cast<Cell*>(reserve(most_cells * sizeof(Cell)));
    // A grid-stride loop meets another page of cells at every step.
    if (cell_pool != nullptr) madvise(cell_pool, most_cells * sizeof(Cell), MADV_HUGEPAGE);
  }
  if (cell_pool == nullptr || count > most_cells - cells_used) {
    stop({cause::unsupported, "the launch touches more memory than simt can trace"});
  }
  cells_used += count;
  return cell_pool + (cells_used - count);
}

void give_pages_back(size_t first_cell) {
  if (cell_pool == nullptr) return;
  madvise(cell_pool + first_cell, (most_cells - first_cell) * sizeof(Cell), MADV_DONTNEED);
}

/// Gives the buffer cells for this launch, splitting them until the access covers whole ones.
/// They are as wide as accesses allow, so an array of floats has one for each element.
void fit_cells(Buffer& buffer, size_t offset, size_t size) {
  const int shift = std::countr_zero(offset | size | widest_cell);
  const bool has_cells = buffer.cells_launch == grid.serial;
  if (has_cells && buffer.cell_shift <= shift) return;
  const size_t count = ((buffer.size - 1) >> shift) + 1;
  Cell* cells = take_cells(count);
  if (has_cells) {
    for (size_t i = 0; i < count; ++i) cells[i] = buffer.cells[i >> (buffer.cell_shift - shift)];
  }
  buffer.cells = cells;
  buffer.cells_launch = grid.serial;
  buffer.cell_shift = static_cast<uint8_t>(shift);
}

/// For each address that an atomic wrote after a fence, the time before which it publishes all.
std::unordered_map<uintptr_t, Time> published;

/// One thread's access to one cell.
struct Touch {
  Thread& thread;
  const Buffer& buffer;
  uintptr_t address;
  Site site;

  Stamp stamp(Manner manner) const { return {grid.now, thread.id, site, manner}; }

  bool is_in_block(const Stamp& earlier) const {
    return earlier.thread_id - thread.block->first_id < grid.threads_per_block;
  }

  bool follows(const Stamp& earlier) const {
    if (earlier.time < thread.known.horizon || earlier.thread_id == thread.id) return true;
    // Another block's stamp on shared memory is that of an earlier user of the place.
    if (!is_in_block(earlier)) return buffer.space == Space::shared;
    const uint32_t rank = earlier.thread_id - thread.block->first_id;
    return earlier.time < thread.block->synchronised ||
           (rank / limits::warp_size == thread.rank / limits::warp_size &&
            earlier.time < thread.met[rank % limits::warp_size]);
  }

  [[noreturn]] void race(std::string_view earlier_verb, const Stamp& earlier,
                         std::string_view verb) const {
    const bool is_shared = buffer.space == Space::shared;
    stop(
        {is_shared ? cause::shared_race : cause::global_race,
         buffer_near(address) == nullptr
             ? "a race on a device variable"
             : fmt::format("a race on {} memory, at byte {} of {}", is_shared ? "shared" : "global",
                           address - buffer.start, buffer.size),
         {step_of(earlier_verb, earlier.thread_id, earlier.site), step_of(verb, thread.id, site)}});
  }

  void acquire() const {
    if (published.empty()) return;
    const auto found = published.find(address);
    if (found != published.end()) thread.known.join({.horizon = found->second});
  }

  void publish() const {
    if (thread.known.fenced == 0) return;
    Time& time = published[address];
    time = std::max(time, thread.known.fenced);
  }
};

// A plain read beside atomics is how a compare-and-swap loop starts, so it is not a race.
void read(const Touch& touch, Cell& cell) {
  if (cell.write.manner == Manner::atomic) {
    touch.acquire();
  } else if (cell.write.manner == Manner::plain && !touch.follows(cell.write)) {
    touch.race("write", cell.write, "read");
  }
  // A read by another block is the better one to keep: no barrier will ever order it.
  if (!touch.follows(cell.read) &&
      (touch.is_in_block(cell.other_read) || touch.follows(cell.other_read))) {
    cell.other_read = cell.read;
  }
  cell.read = touch.stamp(Manner::plain);
}

void write(const Touch& touch, Cell& cell) {
  if (!touch.follows(cell.write)) {
    DoubtfulStore& store =
        doubtful_stores.emplace_back(DoubtfulStore{&touch.buffer,
                                                   touch.address,
                                                   size_t{1} << touch.buffer.cell_shift,
                                                   {},
                                                   cell.write,
                                                   touch.site});
    std::memcpy(store.before.data(), pointer_to(store.address), store.size);
    cell.write = touch.stamp(Manner::agreed);
    return;
  }
  for (const Stamp& earlier : {cell.read, cell.other_read}) {
    if (!touch.follows(earlier)) touch.race("read", earlier, "write");
  }
  cell.write = touch.stamp(Manner::plain);
}

void update(const Touch& touch, Cell& cell) {
  touch.acquire();
  if (cell.write.manner != Manner::atomic) {
    cell.other_read = cell.write;
    cell.other_read.manner = Manner::initial;
  }
  if (cell.other_read.manner == Manner::initial && !touch.follows(cell.other_read)) {
    touch.race("write", cell.other_read, "atomic");
  }
  touch.publish();
  cell.write = touch.stamp(Manner::atomic);
}

bool may_raise_flag(const Touch& touch, const Cell& cell) {
  return cell.write.manner == Manner::atomic || touch.follows(cell.write);
}

/// Only if no byte was written, since a struct is copied with its padding.
void note_if_unwritten(const Touch& touch, const Cell* first, const Cell* last, size_t size) {
  Block& block = *touch.thread.block;
  if (block.unwritten_read ||
      std::any_of(first, last, [&](const Cell& cell) { return cell.write.time >= block.start; })) {
    return;
  }
  block.unwritten_read = {
      cause::unwritten_shared,
      fmt::format("a read of {} bytes of shared memory that nothing wrote, at byte {} of {}", size,
                  touch.address - touch.buffer.start, touch.buffer.size),
      {step_of("read", touch.thread.id, touch.site)}};
}

}  // namespace

void trace(Buffer& buffer, uintptr_t address, size_t size, Access access, Site site) {
  const size_t offset = address - buffer.start;
  fit_cells(buffer, offset, size);
  Cell* first = buffer.cells + (offset >> buffer.cell_shift);
  Cell* last = first + (size >> buffer.cell_shift);
  Touch touch{*running_thread, buffer, address, site};
  if (buffer.space == Space::shared && (access == Access::read || access == Access::atomic)) {
    note_if_unwritten(touch, first, last, size);
  }
  const bool is_flag = access != Access::read && std::exchange(touch.thread.has_just_fenced, false);
  for (Cell* cell = first; cell != last; ++cell, touch.address += size_t{1} << buffer.cell_shift) {
    if (access == Access::read) {
      read(touch, *cell);
    } else if (access == Access::write && !(is_flag && may_raise_flag(touch, *cell))) {
      write(touch, *cell);
    } else {
      update(touch, *cell);
    }
  }
}

void judge_doubtful_stores() {
  for (const DoubtfulStore& store : doubtful_stores) {
    if (std::memcmp(store.before.data(), pointer_to(store.address), store.size) == 0) continue;
    Touch{*running_thread, *store.buffer, store.address, store.site}.race(
        store.earlier.manner == Manner::atomic ? "atomic" : "write", store.earlier, "write");
  }
  doubtful_stores.clear();
}

void fence() {
  const RuntimeCall call;
  Thread& thread = call.thread();
  thread.known.fenced = ++grid.now;
  thread.has_just_fenced = true;
}

void forget_accesses() {
  doubtful_stores.clear();
  if (!published.empty()) published = {};
  if (cells_used > kept_cells) give_pages_back(kept_cells);
  cells_used = 0;
}

bool restart_time_if_late() {
  if (grid.now < Time{1} << 30) return false;
  give_pages_back(0);
  grid.now = 0;
  return true;
}

}  // namespace sf::simt
