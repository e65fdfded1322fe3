// Blocks run in turn, and so do a block's warps, each until it has to wait. Of a warp's paths the
// one that is furthest behind runs, so that lanes meet again soon after they part.
#include <fmt/format.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <algorithm>

#include "fuzz/simt/machine/limits.h"
#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

/// Ends a run that has used up its loops, or a sampled block that has.
struct TooLong {};

constexpr uint64_t most_blocks = uint64_t{1} << (32 - block_shift);
constexpr size_t most_resident =
    size_t{limits::multiprocessors} * limits::blocks_per_multiprocessor;
constexpr uint64_t loops_of_a_sampled_block = 200'000;

Mask lanes_where(const uint32_t* predicate) {
  Mask mask = 0;
#ifdef __AVX2__
  for (int lane = 0; lane < lanes; lane += 8) {
    const __m256 values = _mm256_loadu_ps(reinterpret_cast<const float*>(predicate + lane));
    mask |= static_cast<Mask>(_mm256_movemask_ps(values)) << lane;
  }
#else
  for (int lane = 0; lane < lanes; ++lane) mask |= predicate[lane] & bit(lane);
#endif
  return mask;
}

bool pick_path(Warp& warp) {
  const std::vector<Op>& code = warp.program().code;
  const Op* const end = code.data() + code.size();
  warp.next = warp.limit = end;
  for (const Path& path : warp.paths) {
    if (path.state != Path::ready || path.next == warp.next) continue;
    warp.limit = std::min(warp.limit, std::max(warp.next, path.next));
    warp.next = std::min(warp.next, path.next);
  }
  warp.active = 0;
  std::erase_if(warp.paths, [&](const Path& path) {
    const bool joins = path.state <= Path::yielded && path.next == warp.next;
    if (joins) warp.active |= path.mask;
    return joins;
  });
  return warp.active != 0;
}

template <bool is_sampled>
void run_path(Warp& warp) {
  do {
    const Op& op = *warp.next++;
    warp.mask = warp.active;
    if (op.guard == 0) {
      op.outcomes = 4;
    } else {
      warp.mask &= lanes_where(warp.at<uint32_t>(op.guard)) ^ op.negation;
      op.outcomes |= warp.mask == 0 ? 1 : warp.mask == warp.active ? 4 : 2;
      if (warp.mask == 0) continue;
    }
    is_sampled ? run_exactly(warp, op) : op.run(warp, op);
  } while (warp.next < warp.limit);
  if (warp.active != 0) warp.paths.push_back({warp.next, warp.active});
}

enum class Stopped : uint8_t { idle, waiting, yielded };

Stopped run_warp(Warp& warp) {
  bool has_run = false;
  do {
    while (pick_path(warp)) {
      has_run = true;
      warp.run->launch.is_sampled ? run_path<true>(warp) : run_path<false>(warp);
    }
  } while (has_run && finish_collectives(warp));
  if (!has_run) return Stopped::idle;

  bool has_yielded = false;
  Mask at_barrier = 0;
  for (Path& path : warp.paths) {
    if (path.state == Path::at_barrier) at_barrier |= path.mask;
    if (path.state != Path::yielded) continue;
    path.state = Path::ready;
    has_yielded = true;
  }
  if (warp.alive == 0) {
    warp.block->live_warps &= ~bit(warp.index);
  } else if (at_barrier == warp.alive) {
    arrive(warp);
  }
  return has_yielded ? Stopped::yielded : Stopped::waiting;
}

/// Until it ends, or one of its warps yields.
void run_block(Block& block) {
  while (block.live_warps != 0) {
    Stopped most = Stopped::idle;
    for (const int index : Each(block.live_warps)) {
      most = std::max(most, run_warp(block.warps[index]));
    }
    if (most == Stopped::yielded) return;
    if (!open_full_barrier(block) && most == Stopped::idle) break_deadlock(block);
  }
  if (on_block_end != nullptr) on_block_end();
}

void set_specials(Warp& warp, bool of_block) {
  for (const Special& special : warp.program().specials) {
    if (special.depends_on_block != of_block) continue;
    auto* values = warp.at<uint32_t>(special.slot);
    if (of_block) {
      std::fill_n(values, lanes, special.value(warp, 0));
    } else {
      for (int lane = 0; lane < lanes; ++lane) values[lane] = special.value(warp, lane);
    }
  }
}

}  // namespace

void Warp::split(Mask which, const Op* target, Path::State state) {
  paths.push_back({target, which, state});
  active &= ~which;
  limit = program().code.data();
}

void Warp::jump(const Op* target) {
  if (target < next) {
    run->count_loop(*this);
    // A lane that spins must give way to the one that it waits for.
    const bool is_spinning = polls >= 128;
    if (is_spinning || ++loops >= 1 << 16) {
      block->has_polled = block->has_polled || is_spinning;
      loops = polls = 0;
      return split(mask, target, Path::yielded);
    }
  }
  if (mask != active) return split(mask, target);
  next = target;
}

void Warp::exit() {
  alive &= ~mask;
  active &= ~mask;
  limit = program().code.data();
}

Run::Run(const Launch& launch, Doubts& doubts, uint64_t most_loops)
    : launch(launch),
      program(*launch.program),
      doubts(doubts),
      races(*this),
      most_loops_(most_loops),
      sample_(launch.is_sampled ? sample_of(launch.grid) : std::vector<uint64_t>()) {}

void Run::count_loop(Warp& warp) {
  if (++loops > most_loops_) throw TooLong{};
  if (launch.is_sampled && ++warp.block->loops > loops_of_a_sampled_block) throw TooLong{};
}

void Run::run() {
  try {
    run_grid();
  } catch (Fault& thrown) {
    fault = std::move(thrown);
  } catch (const TooLong&) {
    ran_out_of_loops = true;
  }
}

void Run::run_grid() {
  const uint64_t count = launch.is_sampled ? sample_.size() : launch.grid.volume();
  if (count > most_blocks) {
    throw fault_in(
        launch, cause::unsupported,
        fmt::format("simt runs at most {} blocks, and this launch has {}", most_blocks, count));
  }
  // Kept, so that a launch allocates nothing.
  static auto& blocks = *new std::array<Block, most_resident>;
  size_t resident = 0;
  bool needs_another = true;
  for (uint32_t started = 0, running = 0; started < count || running > 0;) {
    if (needs_another && started < count) {
      Block* idle = std::find_if(blocks.begin(), blocks.begin() + resident,
                                 [](const Block& block) { return block.live_warps == 0; });
      if (idle != blocks.end()) {
        if (idle == blocks.begin() + resident) prepare(blocks[resident++]);
        start(*idle, started++);
      }
    }
    running = 0;
    needs_another = true;
    for (Block& block : std::span(blocks).first(resident)) {
      if (block.live_warps == 0) continue;
      block.has_polled = false;
      try {
        run_block(block);
      } catch (const TooLong&) {
        if (!launch.is_sampled) throw;
        was_cut_short = true;
        block.live_warps = 0;
      }
      if (block.live_warps == 0) continue;
      ++running;
      needs_another = needs_another && block.has_polled;
    }
  }
}

void Run::prepare(Block& block) {
  block.warps.resize((launch.block.volume() + lanes - 1) / lanes);
  block.shared.resize(program.shared_bytes + launch.dynamic_shared_bytes);
  block.history = races.new_history(block.shared.data(), block.shared.size(), true);
  for (int index = 0; Warp& warp : block.warps) {
    warp.run = this;
    warp.block = &block;
    warp.index = index++;
    warp.registers.assign((program.register_bytes / sizeof(uint64_t)) + 8, 0);
    // On a cache line, so that no vector straddles two.
    auto* registers = reinterpret_cast<std::byte*>(warp.registers.data());
    warp.banks[0] = registers + (-address_of(registers) % 64);
    warp.banks[1] = static_cast<std::byte*>(pointer_to(address_of(program.constants.data()) - 1));
    warp.frames.assign(size_t{program.frame_bytes} * lanes, std::byte{poison_byte});
    set_specials(warp, false);
  }
}

void Run::start(Block& block, uint32_t number) {
  block.number = number;
  block.position = launch.grid.at(linear_index(number));
  block.live_warps = all_lanes >> (lanes - block.warps.size());
  block.barriers = {};
  block.started = block.synchronised = ++now;
  block.fenced = block.listened = 0;
  block.loops = 0;
  // A sampled block starts in the middle of things, so poison would only lead it astray.
  std::ranges::fill(block.shared, launch.is_sampled ? std::byte{} : std::byte{poison_byte});
  for (Warp& warp : block.warps) {
    const uint64_t threads = launch.block.volume() - (uint64_t{lanes} * warp.index);
    warp.alive = threads >= lanes ? all_lanes : bit(static_cast<int>(threads)) - 1;
    warp.paths.assign(1, {&program.code[program.entry], warp.alive});
    warp.first_thread = (number << block_shift) + (warp.index * lanes);
    warp.loops = warp.polls = warp.met = warp.has_just_fenced = 0;
    warp.known = warp.acquired = warp.committed_groups = {};
    warp.pair_known.clear();
    warp.pair_met.clear();
    warp.copies.clear();
    if (!warp.unwrapped.empty()) warp.unwrapped.clear();
    set_specials(warp, true);
  }
}

uint64_t Run::linear_index(uint32_t number) const {
  return launch.is_sampled ? sample_[number] : number;
}

Fault::Step Run::step(std::string_view verb, ThreadId thread, const Op& op) const {
  const Extent block = launch.grid.at(linear_index(thread >> block_shift));
  const Extent place = launch.block.at(thread % (1 << block_shift));
  return {fmt::format("{} by block ({},{},{}) thread ({},{},{})", verb, block.x, block.y, block.z,
                      place.x, place.y, place.z),
          program.lines_of(op)};
}

void Run::stop(std::string_view cause, std::string problem, std::vector<Fault::Step> steps) const {
  Fault found = fault_in(launch, cause, std::move(problem), std::move(steps));
  if (!is_suppressed(found)) throw std::move(found);
}

void Run::lacks(const Warp& warp, const Op& op, std::string_view what) const {
  throw fault_in(launch, cause::unsupported, fmt::format("simt lacks {}", what),
                 {step("reached", warp.first_thread + *Each(warp.mask), op)});
}

}  // namespace sf::simt
