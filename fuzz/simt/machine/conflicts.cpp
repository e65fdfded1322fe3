// An access that may race: the doubts that it raises, and what it reads or loses in their trials.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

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

}  // namespace sf::simt
