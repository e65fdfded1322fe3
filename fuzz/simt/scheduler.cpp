#include "fuzz/simt/scheduler.h"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <utility>

namespace sf::simt {

Grid grid;
Position position;
Thread* running_thread = nullptr;
constinit thread_local Thread* checked_thread = nullptr;

namespace {

constexpr int64_t full_patience = 1 << 16;

/// Blocks run one after another, and share the device only when one of them spins.
struct Schedule {
  std::deque<Block> places;
  size_t most_resident = 0;
  uint64_t blocks = 0;
  uint64_t admitted = 0;
  /// The only block that may have threads yet to start.
  Block* newest = nullptr;
  std::deque<Thread*> ready;
  std::vector<Thread*> giving_way;
} schedule;

bool has_unstarted_thread() { return schedule.newest->started < grid.threads_per_block; }

void start_block(Block& block) {
  const uint32_t count = grid.threads_per_block;
  block.index = index_in(grid.launch.grid, schedule.admitted);
  block.first_id = static_cast<uint32_t>(schedule.admitted++ * count);
  block.started = 0;
  block.unfinished = count;
  block.start = block.synchronised = ++grid.now;
  block.static_shared_bytes = 0;
  if (block.threads.size() < count) block.threads.resize(count);
  for (uint32_t first = 0; first < count; first += limits::warp_size) {
    const uint32_t lanes = std::min(count - first, limits::warp_size);
    block.warps[first / limits::warp_size] = {.present = ~0U >> (limits::warp_size - lanes)};
  }
  schedule.newest = &block;
  grid.patience = full_patience;
}

void admit_block_if_there_is_room() {
  if (schedule.admitted == schedule.blocks) return;
  for (size_t place = 0; place < schedule.most_resident; ++place) {
    if (place == schedule.places.size()) schedule.places.emplace_back();
    if (schedule.places[place].unfinished == 0) return start_block(schedule.places[place]);
  }
}

void resume(Thread& thread) {
  running_thread = &thread;
  position.thread = thread.index;
  position.block = thread.block->index;
}

uint3 index_after(uint3 index) {
  if (++index.x < position.block_size.x) return index;
  index.x = 0;
  if (++index.y < position.block_size.y) return index;
  return {0, 0, index.z + 1};
}

void run_next_thread(Fiber& fiber) {
  Block& block = *schedule.newest;
  const uint32_t rank = block.started++;
  Thread& thread = block.threads[rank];
  thread.id = block.first_id + rank;
  thread.rank = rank;
  thread.index = rank == 0 ? uint3{} : index_after(block.threads[rank - 1].index);
  thread.known = {.horizon = grid.start};
  thread.has_just_fenced = false;
  thread.block = &block;
  thread.fiber = &fiber;
  resume(thread);
  checked_thread = &thread;
  grid.launch.run_thread(grid.launch.arguments);
  checked_thread = nullptr;
  settle_stores();
  leave_warp(thread);
  if (--block.unfinished == 0 && block.unwritten_read) stop(*block.unwritten_read);
}

void run_threads();

/// The host's once the grid has ended.
Fiber& next_fiber() {
  if (schedule.ready.empty() && !has_unstarted_thread()) {
    if (schedule.giving_way.empty()) {
      for (Block& block : schedule.places) {
        if (block.unfinished > 0) stop_stuck(block);
      }
    }
    admit_block_if_there_is_room();
    for (Thread* thread : schedule.giving_way) wake(*thread);
    schedule.giving_way.clear();
  }
  if (schedule.ready.empty()) {
    return has_unstarted_thread() ? idle_fiber(run_threads) : host_fiber();
  }
  const Thread& next = *schedule.ready.front();
  schedule.ready.pop_front();
  return *next.fiber;
}

/// Threads that never wait follow each other on one stack, with no switch.
void run_threads() {
  for (Fiber& fiber = running_fiber();;) {
    while (has_unstarted_thread()) run_next_thread(fiber);
    park_running_fiber();
    switch_to(next_fiber());
  }
}

void clean_up_after_fault() {
  abandon_fibers();
  schedule.ready.clear();
  schedule.giving_way.clear();
  for (Block& block : schedule.places) {
    block.unfinished = 0;
    block.barrier = {};
    block.unwritten_read.reset();
  }
}

}  // namespace

void run_grid() {
  const dim3 blocks = grid.launch.grid;
  if (restart_time_if_late()) schedule.places.clear();
  grid.start = ++grid.now;
  position.grid_size = blocks;
  position.block_size = grid.launch.block;
  schedule.blocks = uint64_t{blocks.x} * blocks.y * blocks.z;
  schedule.admitted = 0;
  schedule.most_resident =
      limits::multiprocessors *
      limits::resident_blocks(grid.threads_per_block, grid.launch.dynamic_shared_bytes);
  admit_block_if_there_is_room();
  switch_to(next_fiber());
  running_thread = nullptr;
  if (has_fault()) clean_up_after_fault();
  for (Block& block : schedule.places) release_shared_memory(block);
  forget_accesses();
}

void wait() {
  Thread& self = *running_thread;
  switch_to(next_fiber());
  resume(self);
}

void wake(Thread& thread) { schedule.ready.push_back(&thread); }

void give_way() {
  const RuntimeCall call;
  schedule.giving_way.push_back(&call.thread());
  grid.patience = full_patience;
  wait();
}

void stop(Fault fault) {
  // What went wrong after a read of poison is most likely its result.
  const std::optional<Fault>& earlier = running_thread->block->unwritten_read;
  if (earlier && fault.cause != cause::shared_race && fault.cause != cause::divergent_barrier &&
      fault.cause != cause::divergent_warp) {
    fault = *earlier;
  }
  fault.kernel = grid.launch.kernel;
  fault.kernel_name = grid.launch.name;
  record(std::move(fault));
  switch_to(host_fiber());
  std::abort();
}

void RuntimeCall::abort_on_host() {
  std::fputs("simt: the host called a function that only a kernel may\n", stderr);
  std::abort();
}

}  // namespace sf::simt
