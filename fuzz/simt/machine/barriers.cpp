// Where lanes and warps wait for each other.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

const Op& operation_of(const Path& path) { return path.next[-1]; }

/// The living lanes that those of `mask` wait for. A matrix operation has no mask, and needs all.
Mask awaited(const Warp& warp, const Op& op, Mask mask) {
  if (op.finish == nullptr) return warp.alive;
  const auto* members = warp.at<const Mask>(op.sources[0]);
  Mask all = 0;
  for (int lane = 0; lane < lanes; ++lane) all |= members[lane] & -(mask >> lane & 1);
  return all & warp.alive;
}

void gather(const Warp& warp, const Op& op, Mask mask, std::array<uint64_t, lanes>& values) {
  if (op.sources[1] == 0) return;
  if (op.offset == 4 && mask == all_lanes) {
    std::copy_n(warp.at<const uint32_t>(op.sources[1]), lanes, values.begin());
    return;
  }
  for (const int lane : Each(mask)) values[lane] = warp.value(op.sources[1], op.offset, lane);
}

Fault::Step waiting_step(const Warp& warp, const Path& path) {
  const bool is_barrier = path.state == Path::at_barrier;
  return warp.run->step(is_barrier ? "barrier reached" : "warp operation reached",
                        warp.first_thread + *Each(path.mask), operation_of(path));
}

/// Lanes may run the same kind of collective from different places. With `is_forced`, those that
/// have not come are given up.
bool finish_one(Warp& warp, const Path& first, bool is_forced) {
  const Op& op = operation_of(first);
  const auto is_alike = [&](const Path& path) {
    if (path.state != Path::at_collective) return false;
    return op.finish == nullptr ? &operation_of(path) == &op
                                : operation_of(path).finish == op.finish;
  };
  Mask present = 0;
  std::array<uint64_t, lanes> values{};
  for (const Path& path : warp.paths) {
    if (!is_alike(path)) continue;
    present |= path.mask;
    if (op.finish != nullptr) gather(warp, operation_of(path), path.mask, values);
  }
  std::vector<Path> released;
  for (Path& path : warp.paths) {
    if (!is_alike(path)) continue;
    Mask complete = 0;
    for (const int lane : Each(path.mask)) {
      if (is_forced || (awaited(warp, operation_of(path), bit(lane)) & ~present) == 0) {
        complete |= bit(lane);
      }
    }
    if (complete != 0) released.push_back({path.next, complete});
    path.mask &= ~complete;
  }
  std::erase_if(warp.paths, [](const Path& path) { return path.mask == 0; });
  for (Path& path : released) {
    if (op.finish == nullptr) {
      --path.next;
    } else {
      warp.mask = path.mask;
      op.finish(warp, operation_of(path), present, values.data());
    }
    warp.paths.push_back(path);
  }
  return !released.empty();
}

uint32_t operand_of(const Warp& warp, const Op& op, size_t source, Mask mask) {
  return op.sources[source] == 0 ? 0 : warp.at<uint32_t>(op.sources[source])[*Each(mask)];
}

/// A compiler may copy a barrier, so it is the source's lines that must agree.
void check_same_barrier(const Block& block, Mask waiting) {
  const Warp& first_warp = block.warps[*Each(waiting)];
  const Path& first = first_warp.paths.front();
  if ((operation_of(first).mode & BarrierMode::is_aligned) == 0) return;
  const Run& run = *first_warp.run;
  for (const int index : Each(waiting)) {
    for (const Path& path : block.warps[index].paths) {
      if (path.next == first.next || (operation_of(path).mode & BarrierMode::is_aligned) == 0)
        continue;
      const std::vector<SourceLine> here = run.program.lines_of(operation_of(first));
      const std::vector<SourceLine> there = run.program.lines_of(operation_of(path));
      if (here.empty() || there.empty() || here.front() == there.front()) continue;
      run.stop(cause::divergent_barrier, "the threads of a block wait at different barriers",
               {waiting_step(first_warp, first), waiting_step(block.warps[index], path)});
    }
  }
}

void reduce(Block& block, Mask waiting) {
  uint32_t threads = 0;
  uint32_t votes = 0;
  const auto each_lane = [&](const auto& visit) {
    for (const int index : Each(waiting)) {
      for (const Path& path : block.warps[index].paths) {
        if (operation_of(path).result == 0) continue;
        for (const int lane : Each(path.mask)) visit(block.warps[index], operation_of(path), lane);
      }
    }
  };
  each_lane([&](const Warp& warp, const Op& op, int lane) {
    ++threads;
    votes += warp.at<uint32_t>(op.sources[2])[lane] & 1;
  });
  each_lane([&](const Warp& warp, const Op& op, int lane) {
    const uint32_t kind = op.mode & BarrierMode::reduction;
    const bool holds = kind == BarrierMode::all ? votes == threads : votes > 0;
    warp.at<uint32_t>(op.result)[lane] = kind == BarrierMode::count ? votes : holds ? all_lanes : 0;
  });
}

void open(Block& block, Barrier& barrier) {
  const Barrier opened = std::exchange(barrier, {});
  if (opened.waiting == 0) return;
  block.warps[0].run->races.synchronise(block, opened.arrived, opened.waiting);
  reduce(block, opened.waiting);
  for (const int index : Each(opened.waiting)) {
    for (Path& path : block.warps[index].paths) path.state = Path::ready;
  }
}

}  // namespace

void meet(Warp& warp, const Op& op) {
  const auto* members = warp.at<const Mask>(op.sources[0]);
  Mask in_own_mask = 0;
  for (int lane = 0; lane < lanes; ++lane) in_own_mask |= members[lane] & bit(lane);
  if (const Mask outside = warp.mask & ~in_own_mask) {
    const int lane = *Each(outside);
    warp.run->stop(cause::divergent_warp,
                   fmt::format("lane {} is not in its own mask, {:#x}", lane, members[lane]),
                   {warp.run->step("warp operation reached", warp.first_thread + lane, op)});
  }
  if ((awaited(warp, op, warp.mask) & ~warp.mask) != 0) {
    return warp.split(warp.mask, warp.next, Path::at_collective);
  }
  std::array<uint64_t, lanes> values;
  gather(warp, op, warp.mask, values);
  op.finish(warp, op, warp.mask, values.data());
}

bool has_converged(Warp& warp, const Op& op) {
  if (warp.mask != warp.alive) {
    warp.split(warp.mask, warp.next, Path::at_collective);
    return false;
  }
  if (warp.alive != all_lanes) {
    throw fault_in(warp.run->launch, cause::divergent_warp,
                   "a matrix operation needs all 32 lanes of a warp",
                   {warp.run->step("reached", warp.first_thread + *Each(warp.mask), op)});
  }
  warp.met = ++warp.run->now;
  return true;
}

bool finish_collectives(Warp& warp) {
  for (size_t index = 0; index < warp.paths.size(); ++index) {
    const Path path = warp.paths[index];
    if (path.state == Path::at_collective && finish_one(warp, path, false)) return true;
  }
  return false;
}

void arrive(Warp& warp, const Op* passing) {
  const Op& op = passing != nullptr ? *passing : operation_of(warp.paths.front());
  const Mask mask = passing != nullptr ? warp.mask : warp.paths.front().mask;
  Barrier& barrier = warp.block->barriers[operand_of(warp, op, 0, mask) % 16];
  barrier.arrived |= bit(warp.index);
  if (passing == nullptr) barrier.waiting |= bit(warp.index);
  const uint32_t threads = operand_of(warp, op, 1, mask);
  if (const size_t all = warp.block->warps.size() * lanes; threads > all) {
    warp.run->stop(cause::divergent_barrier,
                   fmt::format("a barrier waits for {} threads, in a block of {}", threads, all),
                   {warp.run->step("barrier reached", warp.first_thread + *Each(mask), op)});
  }
  if (threads != 0 && static_cast<uint32_t>(std::popcount(barrier.arrived) * lanes) >= threads) {
    open(*warp.block, barrier);
  }
}

bool open_full_barrier(Block& block) {
  for (Barrier& barrier : block.barriers) {
    // Threads that have returned are not waited for.
    if (barrier.waiting == 0 || barrier.waiting != block.live_warps) continue;
    check_same_barrier(block, barrier.waiting);
    open(block, barrier);
    return true;
  }
  return false;
}

void break_deadlock(Block& block) {
  const Run& run = *block.warps[0].run;
  for (const int index : Each(block.live_warps)) {
    Warp& warp = block.warps[index];
    const auto stuck = std::ranges::find(warp.paths, Path::at_collective, &Path::state);
    if (stuck == warp.paths.end()) continue;
    const Path path = *stuck;
    const Mask missing = awaited(warp, operation_of(path), path.mask) & ~path.mask;
    const auto other =
        std::ranges::find_if(warp.paths, [&](const Path& one) { return one.mask & missing; });
    const std::string problem = fmt::format(
        "lane {} is in the mask of a warp operation, and never joins it", *Each(missing));
    const std::vector steps = {waiting_step(warp, path), waiting_step(warp, *other)};
    if (operation_of(path).finish == nullptr)
      throw fault_in(run.launch, cause::divergent_warp, problem, steps);
    run.stop(cause::divergent_warp, problem, steps);
    finish_one(warp, path, true);
    return;
  }
  std::vector<Fault::Step> steps;
  for (const Barrier& barrier : block.barriers) {
    if (barrier.waiting == 0) continue;
    const Warp& warp = block.warps[*Each(barrier.waiting)];
    steps.push_back(waiting_step(warp, warp.paths.front()));
  }
  throw fault_in(run.launch, cause::divergent_barrier,
                 "the warps of a block wait for each other at different barriers", steps);
}

}  // namespace sf::simt
