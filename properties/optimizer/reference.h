// The reference's update rules, as the documentation of torch.optim states them.
#pragma once

#include <cstdint>
#include <vector>

#include "properties/optimizer/interval.h"
#include "properties/optimizer/program.h"

namespace sf::optimization {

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

}  // namespace sf::optimization
