// What orders two accesses: barriers, warp operations, and a fence followed by a flag.
#include <algorithm>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {

bool Races::is_ordered(const Stamp& earlier, const Access& access, int lane, bool was_read) const {
  const Warp& warp = access.warp;
  if (earlier.time == 0 || earlier.thread == warp.first_thread + lane) return true;
  const uint32_t block = earlier.thread >> block_shift;
  const uint32_t thread = earlier.thread % (1 << block_shift);
  const bool is_same_block = block == warp.block->number;
  if (is_same_block) {
    if (earlier.time < std::max(warp.block->synchronised, warp.known[thread / lanes])) return true;
    if (static_cast<int>(thread / lanes) == warp.index) {
      if (run_.launch.is_in_lockstep && earlier.site != run_.site_of(access.op)) return true;
      if (was_read && earlier.time < warp.met) return true;
      const std::vector<Time>& pairs = was_read ? warp.pair_met : warp.pair_known;
      if (!pairs.empty() && earlier.time < pairs[(lane * lanes) + (thread % lanes)]) return true;
    }
  }
  // A load has its value by the next barrier, and so needs no fence before a flag.
  if (was_read && block < signalled_.size() &&
      earlier.time < std::min(signalled_[block], warp.block->listened))
    return true;
  // Any flag counts that was set after the access, as long as a fence has covered that access.
  if (earlier.time >= warp.acquired[lane]) return false;
  const auto fenced = fences_.find(block);
  return fenced != fences_.end() && earlier.time < fenced->second[is_same_block ? 0 : 1][thread];
}

void Races::synchronise(Block& block, Mask arrived, Mask waiting) {
  const Time now = ++run_.now;
  if (!flags_.empty()) {
    Time acquired = 0;
    for (const int index : Each(arrived)) {
      acquired = std::max(acquired, std::ranges::max(block.warps[index].acquired));
    }
    for (const int index : Each(waiting)) block.warps[index].acquired.fill(acquired);
  }
  if (waiting == block.live_warps) {
    block.synchronised = now;
    return;
  }
  std::array<Time, lanes> known{};
  for (const int index : Each(arrived)) {
    std::ranges::transform(known, block.warps[index].known, known.begin(), std::ranges::max);
    known[index] = now;
  }
  for (const int index : Each(waiting)) block.warps[index].known = known;
}

void Races::meet(Warp& warp, const Mask* members, Mask present, bool orders_writes) {
  const Time now = ++run_.now;
  if (orders_writes && !flags_.empty()) {
    const Time acquired = std::ranges::max(warp.acquired);
    for (const int lane : Each(warp.mask)) warp.acquired[lane] = acquired;
  }
  if ((members[*Each(warp.mask)] & present) == warp.alive && warp.mask == warp.alive) {
    warp.met = now;
    if (orders_writes) warp.known[warp.index] = now;
    return;
  }
  warp.pair_met.resize(size_t{lanes} * lanes);
  warp.pair_known.resize(size_t{lanes} * lanes);
  for (const int lane : Each(warp.mask)) {
    // A lane that has returned has nothing more to do.
    for (const int other : Each(members[lane] & (present | ~warp.alive))) {
      warp.pair_met[(lane * lanes) + other] = now;
      if (orders_writes) warp.pair_known[(lane * lanes) + other] = now;
    }
  }
}

void Races::fence(Warp& warp, bool is_for_device) {
  Block& block = *warp.block;
  block.fenced = ++run_.now;
  warp.has_just_fenced |= warp.mask;
  std::array<Fenced, 2>& scopes = fences_[block.number];
  for (Fenced& fenced : scopes) fenced.resize(block.warps.size() * lanes);
  for (Fenced& fenced : std::span(scopes).first(is_for_device ? 2 : 1)) {
    for (size_t thread = 0; thread < fenced.size(); ++thread) {
      fenced[thread] = std::max({fenced[thread], block.synchronised, warp.known[thread / lanes]});
    }
    const std::span own = std::span(fenced).subspan(size_t{lanes} * warp.index, lanes);
    for (const int lane : Each(warp.mask)) {
      own[lane] = block.fenced;
      if (warp.pair_known.empty()) continue;
      const std::span known = std::span(warp.pair_known).subspan(size_t{lanes} * lane, lanes);
      std::ranges::transform(own, known, own.begin(), std::ranges::max);
    }
  }
}

void Races::signal(const Block& block) {
  if (signalled_.size() <= block.number) signalled_.resize(block.number + 1);
  signalled_[block.number] = block.synchronised;
}

void Races::publish(const Warp& warp, uint64_t address) {
  if (warp.block->fenced == 0) return;
  Time& fenced = flags_[address];
  fenced = std::max(fenced, warp.block->fenced);
}

void Races::acquire(Warp& warp, int lane, uint64_t address) {
  const auto flag = flags_.find(address);
  if (flag != flags_.end()) warp.acquired[lane] = std::max(warp.acquired[lane], flag->second);
}

}  // namespace sf::simt
