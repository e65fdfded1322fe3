#include "fuzz/simt/machine/races.h"

#include <cstring>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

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

}  // namespace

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
