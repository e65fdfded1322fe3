#include "fuzz/simt/machine/launch.h"

#include <fmt/format.h>

#include <cfenv>

#include "fuzz/simt/machine/limits.h"
#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

std::string why_not_within(Extent size, const std::array<uint32_t, 3>& most, std::string_view whole,
                           std::string_view parts) {
  const std::array sizes = {size.x, size.y, size.z};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] == 0) return fmt::format("an empty {}", whole);
    if (sizes[axis] > most[axis]) {
      return fmt::format("{} {} in {}, and the limit is {}", sizes[axis], parts, "xyz"[axis],
                         most[axis]);
    }
  }
  return {};
}

std::string why_invalid(const Launch& launch) {
  std::string reason = why_not_within(launch.grid, limits::grid, "grid", "blocks");
  if (reason.empty()) reason = why_not_within(launch.block, limits::block, "block", "threads");
  if (!reason.empty()) return reason;
  const Program& program = *launch.program;
  const uint64_t threads = launch.block.volume();
  if (threads > limits::threads_per_block) {
    return fmt::format("{} threads in a block, and the limit is {}", threads,
                       limits::threads_per_block);
  }
  if (program.most_threads != 0 && threads > program.most_threads) {
    return fmt::format("{} threads in a block, and the kernel's __launch_bounds__ is {}", threads,
                       program.most_threads);
  }
  if (program.required_threads != 0 && threads != program.required_threads) {
    return fmt::format("{} threads in a block, and the kernel requires {}", threads,
                       program.required_threads);
  }
  const size_t allowed = launch.shared_allowance.value_or(
      limits::shared_bytes - std::min<size_t>(program.shared_bytes, limits::shared_bytes));
  if (launch.dynamic_shared_bytes > allowed) {
    return fmt::format("too much shared memory: {} dynamic bytes, and this kernel may have {}",
                       launch.dynamic_shared_bytes, allowed);
  }
  const size_t resident =
      limits::multiprocessors *
      limits::resident_blocks(threads, launch.dynamic_shared_bytes + program.shared_bytes);
  if (launch.is_cooperative && launch.grid.volume() > resident) {
    return fmt::format("a cooperative launch of {} blocks, and {} fit on the device",
                       launch.grid.volume(), resident);
  }
  return {};
}

/// The host may round in another direction, or flush small numbers.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace

Fault fault_in(const Launch& launch, std::string_view cause, std::string problem,
               std::vector<Fault::Step> steps) {
  const Program& program = *launch.program;
  const std::vector<SourceLine> first = program.lines_of(program.code[program.entry]);
  return {cause,
          std::move(problem),
          std::move(steps),
          program.name,
          first.empty() ? SourceLine{} : first.back(),
          launch.configuration};
}

void check_limits(const Launch& launch) {
  std::string reason = why_invalid(launch);
  if (reason.empty()) return;
  const auto& [grid, block] = std::pair(launch.grid, launch.block);
  throw fault_in(launch, cause::invalid_launch, std::move(reason),
                 {{fmt::format("launched with grid ({},{},{}) and block ({},{},{})", grid.x, grid.y,
                               grid.z, block.x, block.y, block.z)}});
}

Outcome execute(const Launch& launch) {
  const DefaultArithmetic arithmetic;
  Doubts doubts;
  Run first(launch, doubts);
  first.run();
  Outcome outcome{first.fault, first.printed, first.was_cut_short, first.races.footprints()};
  if (doubts.any() && (!first.fault || first.fault->cause != cause::unsupported)) {
    if (std::optional<Fault> fault = doubts.settle(first)) outcome.fault = std::move(fault);
  }
  return outcome;
}

}  // namespace sf::simt
