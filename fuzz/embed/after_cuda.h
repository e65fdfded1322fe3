// CUDA does not survive a fork, so a process that has started it cannot fork workers that use it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/property/errors.h"
#include "fuzz/search/result.h"

namespace sf::embed {

/// The search needs a process that has not started CUDA.
class CudaStarted : public runner::CannotRun {
 public:
  /// `consequence` says what went wrong. The cause and the way out are added.
  explicit CudaStarted(const std::string& consequence);
};

/// Asks the driver, and so also sees CUDA calls that were not LibTorch's. It starts nothing.
bool has_started_cuda();

/// For a search on the CPU, which works in such forks unless it calls autograd or CUDA. If it did,
/// this removes the false findings from `out` and throws CudaStarted.
void refuse_findings_of_the_fork(const std::vector<runner::Result>& results,
                                 const std::filesystem::path& out);

}  // namespace sf::embed
