// One run of a launch.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/simt/machine/doubts.h"
#include "fuzz/simt/machine/races.h"
#include "fuzz/simt/machine/warp.h"

namespace sf::simt {

Fault fault_in(const Launch& launch, std::string_view cause, std::string problem,
               std::vector<Fault::Step> steps = {});

struct Transfer;

class Run {
 public:
  /// A run's history lasts until the next run is made.
  Run(const Launch& launch, Doubts& doubts, uint64_t most_loops = UINT64_MAX);

  void run();

  uint32_t site_of(const Op& op) const { return static_cast<uint32_t>(&op - program.code.data()); }
  /// "`verb` by block (0,0,0) thread (3,0,0)"
  Fault::Step step(std::string_view verb, ThreadId thread, const Op& op) const;
  /// Throws it, unless the user has suppressed it.
  void stop(std::string_view cause, std::string problem, std::vector<Fault::Step> steps) const;
  [[noreturn]] void lacks(const Warp& warp, const Op& op, std::string_view what) const;
  /// At each backward branch.
  void count_loop(Warp& warp);

  const Launch& launch;
  const Program& program;
  Doubts& doubts;
  Races races;
  Time now = 1;
  uint64_t loops = 0;

  std::optional<Fault> fault;
  std::string printed;
  bool was_cut_short = false;
  bool ran_out_of_loops = false;
  /// Its `malloc` and `free` cannot be undone.
  bool has_used_heap = false;

 private:
  void run_grid();
  void prepare(Block& block);
  void start(Block& block, uint32_t number);
  uint64_t linear_index(uint32_t number) const;

  uint64_t most_loops_;
  /// The blocks of a sampled launch.
  std::vector<uint64_t> sample_;
};

inline const Program& Warp::program() const { return run->program; }

// index_overflow.cpp

std::vector<uint64_t> sample_of(Extent grid);
/// Runs `op`, and follows what it makes of values that have wrapped.
void run_exactly(Warp& warp, const Op& op);
void check_for_overflow(const Warp& warp, const Op& op, const Transfer& transfer,
                        std::string_view verb);

// access.cpp

/// The launch's own, or else one for each argument that may be a pointer.
std::vector<View> views_of(const Launch& launch);
std::string name_of_place(const Run& run, uint64_t address);

}  // namespace sf::simt
