// Where threads wait for each other: __syncthreads, __syncwarp, votes and shuffles.
#include <fmt/format.h>

#include <bit>
#include <utility>

#include "fuzz/simt/scheduler.h"

namespace sf::simt {
namespace {

using limits::warp_size;

template <class Visit>
void for_each_lane(uint32_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<uint32_t>(std::countr_zero(mask)));
}

bool has_lane(uint32_t mask, uint32_t lane) { return ((mask >> lane) & 1) != 0; }

[[noreturn]] void stop_divergent(const Thread& thread, std::string problem) {
  stop({cause::divergent_warp, std::move(problem), {step_of("reached", thread.id, thread.site)}});
}

/// A lane whose source lies beyond its group of `width` lanes keeps its own value.
uint32_t source_lane(WarpOperation operation, uint32_t lane, uint32_t operand, uint32_t width) {
  const uint32_t first = lane & ~(width - 1);
  const uint32_t end = first + width;
  operand %= warp_size;
  switch (operation) {
    case WarpOperation::shuffle:
      return first + (operand & (width - 1));
    case WarpOperation::shuffle_up:
      return lane >= first + operand ? lane - operand : lane;
    case WarpOperation::shuffle_down:
      return lane + operand < end ? lane + operand : lane;
    case WarpOperation::shuffle_xor:
      return (lane ^ operand) < end ? lane ^ operand : lane;
    default:
      return lane;
  }
}

void order_memory(Thread* lanes, uint32_t group) {
  const Time now = ++grid.now;
  Knowledge known;
  std::array<Time, warp_size> met{};
  for_each_lane(group, [&](uint32_t lane) {
    known.join(lanes[lane].known);
    for (uint32_t other = 0; other < warp_size; ++other) {
      met[other] = std::max(met[other], lanes[lane].met[other]);
    }
    met[lane] = now;
  });
  for_each_lane(group, [&](uint32_t lane) {
    lanes[lane].known = known;
    lanes[lane].met = met;
  });
}

template <class Predicate>
uint32_t lanes_where(const Thread* lanes, uint32_t group, const Predicate& predicate) {
  uint32_t mask = 0;
  for_each_lane(group, [&](uint32_t lane) {
    mask |= static_cast<uint32_t>(predicate(lanes[lane].call)) << lane;
  });
  return mask;
}

uint64_t shuffled(const Thread* lanes, const Warp& warp, uint32_t group, const Thread& reader) {
  const uint32_t source = reader.call.source_lane;
  if (has_lane(group, source)) return lanes[source].call.value;
  if (has_lane(reader.call.mask & warp.exited, source)) {
    stop_divergent(
        reader, fmt::format("a shuffle reads lane {}, which returned without reaching it", source));
  }
  // Undefined, which is no fault until it is used.
  return ~uint64_t{0};
}

void give_results(Thread* lanes, const Warp& warp, uint32_t group, WarpOperation operation) {
  if (operation == WarpOperation::sync) return order_memory(lanes, group);
  const uint32_t votes =
      operation == WarpOperation::vote
          ? lanes_where(lanes, group, [](const WarpCall& call) { return call.value != 0; })
          : 0;
  for_each_lane(group, [&](uint32_t lane) {
    WarpCall& own = lanes[lane].call;
    if (operation == WarpOperation::vote) {
      own.result = votes;
    } else if (operation == WarpOperation::match) {
      own.result =
          lanes_where(lanes, group, [&](const WarpCall& call) { return call.value == own.value; });
    } else {
      own.result = shuffled(lanes, warp, group, lanes[lane]);
    }
  });
}

/// The lanes that `call` still waits for. Those that have returned are excused.
uint32_t missing_lanes(const Thread* lanes, const Warp& warp, const WarpCall& call) {
  const uint32_t group = call.mask & warp.present & ~warp.exited;
  if ((group & ~warp.waiting) != 0) return group & ~warp.waiting;
  return lanes_where(lanes, group, [&](const WarpCall& other) {
    return other.operation != call.operation || other.mask != call.mask;
  });
}

bool try_to_complete(Thread* lanes, Warp& warp, const WarpCall& call) {
  if (missing_lanes(lanes, warp, call) != 0) return false;
  const uint32_t group = call.mask & warp.waiting;
  give_results(lanes, warp, group, call.operation);
  warp.waiting &= ~group;
  for_each_lane(group, [&](uint32_t lane) {
    if (&lanes[lane] != running_thread) wake(lanes[lane]);
  });
  return true;
}

/// Reports a warp collective that some lane waits at in vain, if there is one.
void stop_if_a_warp_is_stuck(const Block& block) {
  for (uint32_t first = 0; first < grid.threads_per_block; first += warp_size) {
    const Warp& warp = block.warps[first / warp_size];
    if (warp.waiting == 0) continue;
    const Thread* lanes = &block.threads[first];
    const Thread& waiter = lanes[std::countr_zero(warp.waiting)];
    const Thread& absent = lanes[std::countr_zero(missing_lanes(lanes, warp, waiter.call))];
    stop({cause::divergent_warp,
          fmt::format("lane {} is in the mask {:#010x} of a warp function, and never joins it",
                      absent.lane(), waiter.call.mask),
          {step_of("reached", waiter.id, waiter.site),
           step_of("another wait", absent.id, absent.site)}});
  }
}

void pass_barrier(Block& block, const Thread& last) {
  if (block.unwritten_read) stop(*block.unwritten_read);
  Barrier& barrier = block.barrier;
  Knowledge known;
  for (const Thread* thread : barrier.waiting) known.join(thread->known);
  for (Thread* thread : barrier.waiting) {
    thread->known = known;
    if (thread != &last) wake(*thread);
  }
  block.synchronised = ++grid.now;
  barrier.result = std::exchange(barrier.votes, 0);
  barrier.waiting.clear();
}

}  // namespace

uint64_t warp_collective(WarpOperation operation, uint32_t mask, uint64_t value, int operand,
                         int width) {
  const RuntimeCall call;
  Thread& thread = call.thread();
  const uint32_t lane = thread.lane();
  thread.site = SHAPEFUZZ_CALL_SITE;
  if (!has_lane(mask, lane)) {
    stop_divergent(thread,
                   fmt::format("lane {} is not in the mask {:#010x} that it gives", lane, mask));
  }
  if (width < 1 || width > static_cast<int>(warp_size) || (width & (width - 1)) != 0) {
    stop_divergent(thread,
                   fmt::format("a shuffle's width is {}, not a power of two up to 32", width));
  }
  thread.call = {.operation = operation,
                 .mask = mask,
                 .source_lane = source_lane(operation, lane, operand, width),
                 .value = value};
  Warp& warp = thread.block->warps[thread.rank / warp_size];
  warp.waiting |= 1U << lane;
  if (!try_to_complete(&thread - lane, warp, thread.call)) wait();
  return thread.call.result;
}

void leave_warp(const Thread& thread) {
  Warp& warp = thread.block->warps[thread.rank / warp_size];
  warp.exited |= 1U << thread.lane();
  Thread* lanes = &thread.block->threads[thread.rank - thread.lane()];
  for_each_lane(warp.waiting, [&](uint32_t lane) {
    if (has_lane(warp.waiting, lane)) try_to_complete(lanes, warp, lanes[lane].call);
  });
}

int block_barrier(bool predicate, int line) {
  const RuntimeCall call;
  Thread& thread = call.thread();
  Barrier& barrier = thread.block->barrier;
  thread.site = SHAPEFUZZ_CALL_SITE;
  if (!barrier.waiting.empty() && barrier.line != line) {
    const Thread& first = *barrier.waiting.front();
    stop({cause::divergent_barrier,
          "threads of one block wait at different barriers",
          {step_of("reached", first.id, first.site), step_of("reached", thread.id, thread.site)}});
  }
  barrier.line = line;
  barrier.votes += static_cast<int>(predicate);
  barrier.waiting.push_back(&thread);
  if (barrier.waiting.size() == grid.threads_per_block) {
    pass_barrier(*thread.block, thread);
  } else {
    wait();
  }
  return barrier.result;
}

void stop_stuck(const Block& block) {
  stop_if_a_warp_is_stuck(block);
  const Thread& first = *block.barrier.waiting.front();
  stop({cause::divergent_barrier,
        fmt::format("{} of a block's {} threads returned without reaching a barrier",
                    grid.threads_per_block - block.unfinished, grid.threads_per_block),
        {step_of("reached", first.id, first.site)}});
}

}  // namespace sf::simt
