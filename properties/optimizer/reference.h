// The reference: gradients, the update rules as torch.optim documents them, and the check of a
// trace against both.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <shapefuzz/expect.h>

#include "properties/optimizer/interval.h"
#include "properties/optimizer/program.h"

namespace sf::optimization {

/// Row-major. None is not the same as zeros: an optimizer skips a parameter that has none.
using Gradient = std::optional<Intervals>;

/// Adds the gradients of one pass, taken where the parameters hold `values`, to `gradients`.
void accumulate_gradients(const Program& program, const Pass& pass,
                          const std::vector<std::vector<double>>& values,
                          std::vector<Gradient>& gradients);

/// The optimizer of one parameter. It is told the value and the gradient at every step, so only the
/// error of its state compounds, and its intervals carry that.
///
/// State that an option needs starts when that option is first on, and waits while it is off.
class ReferenceOptimizer {
 public:
  ReferenceOptimizer(Algorithm algorithm, DType dtype) : algorithm_(algorithm), dtype_(dtype) {}

  /// The values that each element may hold after the step. Both ends are values of the dtype, so a
  /// move that survives rounding is a move that is required.
  Intervals step(const Options& options, const std::vector<double>& values,
                 const std::vector<double>& gradient);

 private:
  Algorithm algorithm_;
  DType dtype_;
  int64_t steps_ = 0;
  bool has_momentum_ = false;
  std::vector<BuffersOf<Interval>> state_;
};

struct Fault {
  int64_t parameter = 0;
  Mismatch mismatch;
};

/// The first thing that is wrong in the steps that `trace` holds. `program` is as it was before the
/// run. Each step is judged from the target's own values and gradients, so errors do not compound.
std::optional<Fault> find_fault(const Program& program, const Trace& trace);

}  // namespace sf::optimization
