#include "fuzz/simt/machine/races.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

/// Zeroed memory that lasts until the next run.
class Scratch {
 public:
  template <class Item>
  Item* take(size_t count) {
    std::byte* start = data_ + used_;
    const size_t bytes = ((count * sizeof(Item)) + 15) / 16 * 16;
    used_ += bytes;
    std::memset(start, 0, bytes);
    return reinterpret_cast<Item*>(start);
  }

  void clear() {
    constexpr size_t kept = size_t{128} << 20;
    if (used_ > kept) madvise(data_ + kept, used_ - kept, MADV_DONTNEED);
    used_ = 0;
  }

 private:
  std::byte* data_ = reserve(size_t{1} << 40, PROT_READ | PROT_WRITE);
  size_t used_ = 0;
};

Scratch& scratch() {
  static Scratch instance;
  return instance;
}

size_t bytes_of_page(const History& history, size_t offset) {
  return std::min(Page::size, history.size - (offset / Page::size * Page::size));
}

Stamps* finer(const Stamps* cells, size_t count, size_t parts) {
  if (cells == nullptr) return nullptr;
  auto* split = scratch().take<Stamps>(count);
  for (size_t cell = 0; cell < count; ++cell) split[cell] = cells[cell / parts];
  return split;
}

/// With a size that the compiler knows.
void move_bytes(std::byte* to, const std::byte* from, uint32_t size) {
  switch (size) {
    case 4:
      return static_cast<void>(std::memcpy(to, from, 4));
    case 16:
      return static_cast<void>(std::memcpy(to, from, 16));
    case 2:
      return static_cast<void>(std::memcpy(to, from, 2));
    case 8:
      return static_cast<void>(std::memcpy(to, from, 8));
    default:
      *to = *from;
  }
}

/// Accesses before this need no closer look.
Time horizon_of(const Access& access) {
  return access.history.is_shared ? access.warp.block->synchronised : 1;
}

bool is_block_of(const Stamp& stamp, const Warp& warp) {
  return stamp.thread >> block_shift == warp.block->number;
}

/// Whether a read and a write, or two writes, may be unordered.
bool is_excused(const Access& access, const Stamp& earlier, bool is_write) {
  const Manner first = earlier.manner;
  const Manner second = access.manner;
  if (first == Manner::plain || second == Manner::plain) {
    return !is_write && first == Manner::compare_and_swap;
  }
  if (first == Manner::block_atomic || second == Manner::block_atomic) {
    return is_block_of(earlier, access.warp);
  }
  // In shared memory, `volatile` is mostly put on data and not on flags.
  return is_write || !access.history.is_shared || second != Manner::marked_volatile;
}

}  // namespace

Races::Races(Run& run) : run_(run) {
  static uint64_t runs = 0;
  number_ = ++runs;
  scratch().clear();
}

History* Races::new_history(std::byte* data, size_t size, bool is_shared) {
  auto* history = scratch().take<History>(1);
  *history = {data, size, scratch().take<Page>((size / Page::size) + 1), is_shared};
  return history;
}

History& Races::history_of(Buffer& buffer) {
  if (std::exchange(buffer.history_run, number_) != number_) {
    buffer.history = new_history(buffer.data, buffer.size_in_words(), false);
    touched_.push_back(&buffer);
  }
  return *buffer.history;
}

void Races::open_page(const Access& access, Page& page, size_t offset, bool is_write) {
  const History& history = access.history;
  const size_t bytes = bytes_of_page(history, offset);
  const uint32_t cell = page.cell == 0 ? access.size : std::min(page.cell, access.size);
  const size_t count = (bytes + cell - 1) / cell;
  if (page.cell > cell) {
    page.writes = finer(page.writes, count, page.cell / cell);
    page.reads = finer(page.reads, count, page.cell / cell);
  }
  page.cell = cell;
  Stamps*& cells = is_write ? page.writes : page.reads;
  if (cells != nullptr) return;
  cells = scratch().take<Stamps>(count);
  if (!is_write) return;
  if (run_.doubts.is_trying(Doubt::stale_read)) page.replaced = scratch().take<std::byte>(bytes);
  if (history.is_shared) return;
  std::byte* data = history.data + (offset / Page::size * Page::size);
  page.before = scratch().take<std::byte>(bytes);
  std::memcpy(page.before, data, bytes);
  written.push_back({data, {page.before, bytes}});
}

inline Page& Races::page_for(const Access& access, size_t offset, bool is_write) {
  Page& page = access.history.pages[offset / Page::size];
  if ((is_write ? page.writes : page.reads) == nullptr || page.cell > access.size) {
    open_page(access, page, offset, is_write);
  }
  return page;
}

bool Races::stamp_first_touch(const Access& access, Mask mask, const uint64_t* addresses,
                              bool is_write) {
  if (access.history.is_shared || access.manner != Manner::plain || mask == 0 ||
      (mask & (mask + 1)) != 0 || !run_.doubts.is_first_run())
    return false;
  const auto count = static_cast<uint32_t>(std::popcount(mask));
  const uint64_t size = access.size;
  uint64_t astray = 0;
  for (uint32_t lane = 0; lane < count; ++lane)
    astray |= (addresses[lane] - (lane * size)) ^ addresses[0];
  const size_t offset = addresses[0] - access.origin;
  if (astray != 0 || (offset % Page::size) + (count * size) > Page::size) return false;
  const Page& page = page_for(access, offset, is_write);
  if (page.cell != size || (is_write ? page.reads : page.writes) != nullptr) return false;
  const std::span cells(
      (is_write ? page.writes : page.reads) + ((offset % Page::size) >> std::countr_zero(size)),
      count);
  Time latest = 0;
  for (const Stamps& stamps : cells) latest |= stamps[0].time | stamps[1].time;
  if (latest != 0) return false;
  Stamp stamp{run_.now, access.warp.first_thread, run_.site_of(access.op), Manner::plain};
  for (Stamps& stamps : cells) {
    stamps[0] = stamp;
    ++stamp.thread;
  }
  return true;
}

Fault Races::describe(const Access& access, int lane, size_t offset, std::string_view verb,
                      const Stamp& earlier, std::string_view earlier_verb) const {
  const ThreadId thread = access.warp.first_thread + lane;
  const std::string place = name_of_place(run_, access.origin + offset);
  if (earlier.manner > Manner::marked_volatile) earlier_verb = "atomic";
  if (access.manner > Manner::marked_volatile) verb = "atomic";
  std::vector steps = {run_.step(earlier_verb, earlier.thread, run_.program.code[earlier.site]),
                       run_.step(verb, thread, access.op)};
  if (access.history.is_shared && access.manner == Manner::marked_volatile &&
      earlier.thread / lanes == thread / lanes) {
    return fault_in(
        run_.launch, cause::warp_lockstep,
        fmt::format("lanes pass {} through volatile memory with no __syncwarp, but since "
                    "Volta a warp need not run in lockstep",
                    place),
        steps);
  }
  const bool is_shared = access.history.is_shared;
  return fault_in(run_.launch, is_shared ? cause::shared_race : cause::global_race,
                  fmt::format("a race on {} memory, at {}", is_shared ? "shared" : "global", place),
                  steps);
}

void Races::doubt_read(const Access& access, int lane, size_t offset, std::byte* value) {
  const Page& page = access.history.pages[offset / Page::size];
  const Warp& warp = access.warp;
  const ThreadId thread = warp.first_thread + lane;
  const uint32_t site = run_.site_of(access.op);
  const Stamps stamps =
      page.writes == nullptr ? Stamps{} : page.writes[offset % Page::size / page.cell];
  const Time start = access.history.is_shared ? warp.block->started : 1;
  if (std::max(stamps[0].time, stamps[1].time) < start) {
    const auto report = [&] {
      return fault_in(run_.launch, cause::unwritten_shared,
                      fmt::format("a read of {}, which this block has not written",
                                  name_of_place(run_, access.origin + offset)),
                      {run_.step("read", thread, access.op)});
    };
    if (access.history.is_shared && run_.doubts.raise(Doubt::unwritten, site, 0, report)) {
      std::fill_n(value, page.cell, run_.doubts.junk());
    }
    return;
  }
  // An atomic is meant to see any value. Its write, if it has one, is judged.
  if (access.manner > Manner::marked_volatile) return;
  for (const Stamp& write : stamps) {
    if (write.time < start || is_excused(access, write, false) ||
        is_ordered(write, access, lane, false)) {
      continue;
    }
    const auto report = [&] { return describe(access, lane, offset, "read", write, "write"); };
    if (run_.doubts.raise(Doubt::stale_read, site, write.site, report) &&
        !knows_same_value(access, lane, offset) &&
        stale_reads_.emplace(thread, access.origin + offset, site).second) {
      std::copy_n(page.replaced + (offset % Page::size), page.cell, value);
    }
  }
}

/// Where many threads write one value, a read is safe after any of them, and stale before all.
void Races::keep_replaced(const Access& access, int lane, size_t offset, const std::byte* value) {
  constexpr size_t most_kept = 2048;
  const Page& page = access.history.pages[offset / Page::size];
  const Stamp last =
      std::ranges::max(page.writes[offset % Page::size / page.cell], {}, &Stamp::time);
  const std::byte* data = access.history.data + offset;
  if (last.time >= horizon_of(access) && std::equal(value, value + page.cell, data)) {
    if (last.thread == access.warp.first_thread + lane && last.time == run_.now) return;
    if (same_writes_[data].size() < most_kept) {
      for (size_t byte = 0; byte < page.cell; ++byte) same_writes_[data + byte].push_back(last);
      return;
    }
  }
  same_writes_.erase(same_writes_.lower_bound(data), same_writes_.lower_bound(data + page.cell));
  std::copy_n(data, page.cell, page.replaced + (offset % Page::size));
}

bool Races::knows_same_value(const Access& access, int lane, size_t offset) const {
  const auto found = same_writes_.find(access.history.data + offset);
  return found != same_writes_.end() && std::ranges::any_of(found->second, [&](const Stamp& write) {
           return is_ordered(write, access, lane, false);
         });
}

void Races::read_early(const Access& access, int lane, size_t offset, std::byte* value) {
  const ThreadId thread = access.warp.first_thread + lane;
  const uint32_t site = run_.site_of(access.op);
  // Byte by byte, since the first run may have had finer cells by the time of the write.
  for (size_t byte = 0; byte < access.size; ++byte) {
    const auto found =
        run_.doubts.late_writes.find({access.origin + offset + byte, site, run_.now});
    if (found == run_.doubts.late_writes.end() || found->second.writer == thread) continue;
    const Doubts::LateWrite& write = found->second;
    const Doubt kind =
        write.writer < thread ? Doubt::early_read_of_lower : Doubt::early_read_of_higher;
    if (run_.doubts.raise(kind, write.site, site, [] { return Fault{}; })) {
      std::copy_n(write.value.begin(), std::min<size_t>(write.size, access.size - byte),
                  value + byte);
    }
  }
}

void Races::read(const Access& access, Mask mask, const uint64_t* addresses, std::byte* values,
                 size_t stride) {
  Warp& warp = access.warp;
  const History& history = access.history;
  if (stride == access.size && stamp_first_touch(access, mask, addresses, false)) {
    std::memcpy(values, history.data + (addresses[0] - access.origin),
                std::popcount(mask) * stride);
    return;
  }
  const Time horizon = horizon_of(access);
  const Time start = history.is_shared ? warp.block->started : 0;
  const bool is_plain = access.manner == Manner::plain;
  const bool listens = !is_plain && !access.is_deaf;
  const bool is_data = is_plain || (history.is_shared && access.manner == Manner::marked_volatile);
  if (listens && !history.is_shared) warp.block->listened = run_.now;
  const bool reads_early = run_.doubts.is_trying(Doubt::early_read_of_lower) ||
                           run_.doubts.is_trying(Doubt::early_read_of_higher);
  Stamp stamp{run_.now, 0, run_.site_of(access.op), Manner::plain};
  for (const int lane : Each(mask)) {
    const size_t offset = addresses[lane] - access.origin;
    std::byte* value = values + (lane * stride);
    move_bytes(value, history.data + offset, access.size);
    if (listens && !flags_.empty()) acquire(warp, lane, addresses[lane]);
    const Page& page = page_for(access, offset, false);
    stamp.thread = warp.first_thread + lane;
    size_t cell = (offset % Page::size) >> std::countr_zero(page.cell);
    for (size_t done = 0; done < access.size; done += page.cell, ++cell) {
      bool is_clear = !history.is_shared;
      if (page.writes != nullptr) {
        const auto& [plain, other] = page.writes[cell];
        is_clear = other.time < horizon && plain.time >= start &&
                   (plain.time < horizon || plain.thread == stamp.thread);
      }
      if (!is_clear) doubt_read(access, lane, offset + done, value + done);
      if (!is_data) continue;
      auto& [latest, older] = page.reads[cell];
      if (latest.time >= horizon && latest.thread != stamp.thread &&
          (older.time < horizon || latest.thread / lanes != stamp.thread / lanes)) {
        older = latest;
      }
      latest = stamp;
    }
    if (reads_early) read_early(access, lane, offset, value);
  }
}

/// True if the write is to be lost.
bool Races::doubt_write(const Access& access, int lane, size_t offset, const std::byte* value) {
  const Page& page = access.history.pages[offset / Page::size];
  // A write that changes nothing cannot be told from none.
  if (std::equal(value, value + page.cell, access.history.data + offset)) return false;
  const Warp& warp = access.warp;
  const ThreadId thread = warp.first_thread + lane;
  const uint32_t site = run_.site_of(access.op);
  const size_t cell = offset % Page::size / page.cell;
  const Time horizon = horizon_of(access);
  const bool is_flag = access.manner == Manner::compare_and_swap ||
                       (access.manner != Manner::plain && warp.block->fenced != 0);
  if (page.reads != nullptr && !is_flag && run_.doubts.is_first_run()) {
    for (const Stamp& read : page.reads[cell]) {
      if (read.time < horizon || is_ordered(read, access, lane, true)) continue;
      Doubts::LateWrite late{thread, site, page.cell};
      std::copy_n(value, page.cell, late.value.begin());
      run_.doubts.late_writes.try_emplace({access.origin + offset, read.site, read.time}, late);
      run_.doubts.raise(
          thread < read.thread ? Doubt::early_read_of_lower : Doubt::early_read_of_higher, site,
          read.site, [&] { return describe(access, lane, offset, "write", read, "read"); });
    }
  }
  // Triton has every thread that holds a copy of a value store it to shared memory. The copies of
  // a sum may be rounded differently, and any of them is right.
  const bool stores_copies = run_.launch.is_in_lockstep && access.history.is_shared;
  bool is_lost = false;
  for (const Stamp& write : page.writes[cell]) {
    if (stores_copies && write.site == site) continue;
    if (write.time < horizon || is_excused(access, write, true) ||
        is_ordered(write, access, lane, false)) {
      continue;
    }
    const auto report = [&] { return describe(access, lane, offset, "write", write, "write"); };
    is_lost = run_.doubts.raise(Doubt::lost_write, site, write.site, report) || is_lost;
    if (access.manner == Manner::plain &&
        run_.doubts.raise(Doubt::lost_after_second, site, write.site, report)) {
      is_lost = !raced_.insert(access.origin + offset).second || is_lost;
    }
  }
  return is_lost;
}

void Races::write(const Access& access, Mask mask, const uint64_t* addresses,
                  const std::byte* values, size_t stride) {
  Warp& warp = access.warp;
  const Mask flags = mask & warp.has_just_fenced;
  warp.has_just_fenced &= ~mask;
  if (flags != 0 && access.manner == Manner::plain && access.size <= 8) {
    // The first store after a fence is how many kernels set a flag or open a lock.
    Access as_flag = access;
    as_flag.manner = Manner::marked_volatile;
    write(as_flag, flags, addresses, values, stride);
    mask &= ~flags;
  }
  const History& history = access.history;
  if (stride == access.size && stamp_first_touch(access, mask, addresses, true)) {
    std::memcpy(history.data + (addresses[0] - access.origin), values,
                std::popcount(mask) * stride);
    return;
  }
  const Time horizon = horizon_of(access);
  const bool is_plain = access.manner == Manner::plain;
  if (!is_plain && !history.is_shared) signal(*warp.block);
  Stamp stamp{run_.now, 0, run_.site_of(access.op), access.manner};
  for (const int lane : Each(mask)) {
    const size_t offset = addresses[lane] - access.origin;
    const std::byte* value = values + (lane * stride);
    const Page& page = page_for(access, offset, true);
    stamp.thread = warp.first_thread + lane;
    const auto is_past = [&](const Stamps& stamps) {
      return (stamps[0].time < horizon || stamps[0].thread == stamp.thread) &&
             stamps[1].time < horizon;
    };
    bool is_lost = false;
    size_t cell = (offset % Page::size) >> std::countr_zero(page.cell);
    for (size_t done = 0; done < access.size; done += page.cell, ++cell) {
      Stamps& stamps = page.writes[cell];
      if (!is_past(stamps) || (page.reads != nullptr && !is_past(page.reads[cell]))) {
        if (doubt_write(access, lane, offset + done, value + done)) {
          is_lost = true;
          continue;
        }
      }
      if (page.replaced != nullptr) keep_replaced(access, lane, offset + done, value + done);
      if (is_plain) stamps[1] = {};
      stamps[is_plain ? 0 : 1] = stamp;
    }
    if (!is_lost) move_bytes(history.data + offset, value, access.size);
    if (!is_plain) publish(warp, addresses[lane]);
  }
}

}  // namespace sf::simt
