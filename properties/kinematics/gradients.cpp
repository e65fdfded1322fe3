// Checks of a differentiable target.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include <shapefuzz/detail/gradients.h>
#include <shapefuzz/expect.h>

#include "properties/kinematics/checks.h"

namespace sf::kinematic {
namespace {

/// An input, and which of its tensors to differentiate by.
template <class Input>
struct Differentiated {
  Input input;
  size_t argument = 0;
};

template <class Input>
void describe(const Differentiated<Input>& by, Description& description) {
  describe(by.input, description);
  description.text("gradient of", std::string(names_of<Input>.at(by.argument)));
}

/// With the layout of the gradient that comes into the result.
template <class Input>
struct Backward : Differentiated<Input> {
  Layout incoming;
};

Shape result_shape(const FkInput& input) { return input.rest.shape(); }
Shape result_shape(const IkInput& input) { return {input.rest.size(0), input.rest.size(1), 3, 3}; }

template <class Input>
void describe(const Backward<Input>& by, Description& description) {
  describe(static_cast<const Differentiated<Input>&>(by), description);
  const Array weights(f32, result_shape(by.input), by.incoming);
  description.text("incoming gradient", "strides " + to_string(weights.strides()));
}

template <class Input, auto draw_input>
Differentiated<Input> draw_differentiated(Source& src, Supports supports) {
  supports.dtypes = {f64};
  return {.input = draw_input(src, supports), .argument = src.choice("argument", names_of<Input>)};
}

template <class Input, auto draw_input, int64_t result_rank>
Backward<Input> draw_backward(Source& src, const Supports& supports) {
  return {{.input = draw_input(src, supports), .argument = src.choice("argument", names_of<Input>)},
          src.layout("incoming", result_rank, Overlap::yes)};
}

/// Of a central difference, relative to the size of what is stepped.
constexpr double step = 0x1p-27;

/// Values in -1..1 with no pattern that could cancel a fault, times a factor for each joint.
Array scattered(DType dtype, const Shape& shape, const Grid<double>& factors, unsigned seed) {
  std::minstd_rand random(seed);
  const int64_t per_joint = numel(Shape(shape.begin() + 2, shape.end()));
  std::vector<double> values;
  for (const double factor : factors) {
    for (int64_t element = 0; element < per_joint; ++element) {
      values.push_back(factor * (static_cast<double>(random() % 256) - 127.5) / 128);
    }
  }
  return Array::from_reals(dtype, shape, values);
}

/// Each swing multiplies a gradient, so along enough folded bones the true one overflows.
bool may_truly_overflow(const Problem& problem, const Grid<Mat3>& rotations) {
  const Grid<JointError> errors = joint_errors(problem, reference_ik_under(problem, rotations));
  // Beyond this a solver must take the bone for exactly reversed.
  const double most_gain = 4 / std::sqrt(epsilon_of(problem.dtype));
  std::vector<double> gains(problem.tree.size());
  for (int64_t row = 0; row < problem.rows(); ++row) {
    for (const int64_t joint : problem.tree.top_down) {
      const int64_t parent = problem.tree.parents[joint];
      const double above = parent < 0 ? 1 : gains[parent];
      gains[joint] = std::max(1.0, above * std::min(errors(row, joint).gain, most_gain));
      if (gains[joint] > std::cbrt(max_of(problem.dtype))) return true;
    }
  }
  return false;
}

/// The loss that is differentiated, and how well differences of the result can measure it.
struct WeightedLoss {
  Array weights;
  /// The size of each row's positions.
  std::vector<double> extents;
  double tolerance = 0;
};

Array direction_for(const Array& array, bool holds_positions, const WeightedLoss& loss) {
  Grid<double> sizes(array.size(0), array.size(1));
  for (int64_t row = 0; row < sizes.rows(); ++row) {
    for (int64_t joint = 0; joint < sizes.joints(); ++joint) {
      sizes(row, joint) = holds_positions ? loss.extents[row] : 1;
    }
  }
  return scattered(f64, array.shape(), sizes, 2);
}

template <class Input>
Input stepped(Input input, size_t argument, const Array& direction, double by) {
  Array& array = *tensors_of(input).at(argument);
  std::vector<double> values = array.reals();
  std::ranges::transform(values, direction.reals(), values.begin(),
                         [&](double value, double along) { return value + (by * along); });
  array = Array::from_reals(f64, array.shape(), values);
  return input;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The gradient predicts what a small step does to the target's own result.
template <class Input, class Run>
void expect_slope(Differentiated<Input> by, const WeightedLoss& loss, const Gradients& gradients,
                  const Run& run) {
  const std::string_view name = names_of<Input>.at(by.argument);
  const Array array = *tensors_of(by.input).at(by.argument);
  const Array direction = direction_for(array, name == "rest" || name == "pose", loss);
  std::vector<double> change = run(stepped(by.input, by.argument, direction, step)).reals();
  std::ranges::transform(change, run(stepped(by.input, by.argument, direction, -step)).reals(),
                         change.begin(), std::minus());
  const double want = dot(loss.weights.reals(), change) / (2 * step);

  const Array& gradient = gradients.at(by.argument);
  if (gradient.defined()) expect_shape("gradient", gradient, array.shape());
  const double got = gradient.defined() ? dot(gradient.reals(), direction.reals()) : 0;
  if (std::abs(got - want) <= loss.tolerance / step) return;
  fail("gradient",
       fmt::format("along a direction of {}, the gradient{} gives a slope of {:.6g}, but a small "
                   "step gives {:.6g}",
                   name, gradient.defined() ? "" : ", which is missing,", got, want));
}

/// Differences run in float64 on one layout. So `gradients_of(input, weights)` in the input's own
/// dtype and the drawn layout of the weights must be what it is in float64 for contiguous ones.
template <class Input, class GradientsOf>
void expect_like_float64(const Backward<Input>& by, const Array& weights,
                         const GradientsOf& gradients_of) {
  Input input = by.input;
  detail::Arguments arguments;
  for (const Array* array : tensors_of(input)) arguments.push_back({.operands = {{*array}}});
  const auto side = [&](const Array& incoming) {
    return [&, incoming](const detail::Arguments& others) {
      Input other = by.input;
      for (size_t index = 0; index < others.size(); ++index) {
        const Array& array = others[index].operands[0].array;
        *tensors_of(other).at(index) =
            array.dtype() == incoming.dtype() ? array.clone() : array.to(incoming.dtype());
      }
      const Array gradient = gradients_of(other, incoming).at(by.argument);
      return gradient.defined()
                 ? gradient
                 : Array(incoming.dtype(), tensors_of(other).at(by.argument)->shape());
    };
  };
  const Array incoming = weights.copy(by.incoming);
  const detail::GradientOf own = side(incoming);
  const detail::GradientOf precise = side(incoming.to(f64).copy());
  const Array got = own(arguments);
  const Array want = precise(arguments);
  // A solver's gradient may truly overflow, which finite_gradients judges.
  const auto is_finite = [](double value) { return std::isfinite(value); };
  assume(std::is_same_v<Input, FkInput> || std::ranges::all_of(got.reals(), is_finite));
  assume(std::ranges::all_of(want.reals(), is_finite));
  if (const auto wrong = detail::gradient_difference(arguments, got, want, own, precise)) {
    fail("gradient", fmt::format("of {}: {}, as in float64 for a contiguous incoming gradient",
                                 names_of<Input>.at(by.argument), *wrong));
  }
}

void ik_backward_matches(const Backward<IkInput>& by, const Target& target) {
  const Problem problem(by.input);
  // Near a singularity, each dtype may rightly take another branch.
  const Grid<double> errors = accumulated_errors(problem, reference_ik(problem));
  Grid<double> counted(problem.rows(), problem.tree.size());
  for (int64_t row = 0; row < problem.rows(); ++row) {
    double worst = 0;
    for (int64_t joint = 0; joint < problem.tree.size(); ++joint)
      worst = std::max(worst, errors(row, joint) / epsilon_of(problem.dtype));
    for (int64_t joint = 0; joint < problem.tree.size(); ++joint)
      counted(row, joint) = worst < 1e4 ? 1 : 0;
  }
  assume(std::ranges::count(counted, 1.0) > 0);
  Array weights = scattered(problem.dtype, result_shape(by.input), counted, 1);
  // An expanded gradient has one weight for all rows.
  assume(!by.incoming.expand || std::ranges::count(counted, 0.0) == 0);
  expect_like_float64(by, weights, target.ik_gradients);
}

void fk_backward_matches(const Backward<FkInput>& by, const Target& target) {
  const Array& rest = by.input.rest;
  const Grid<double> ones(rest.size(0), rest.size(1), 1);
  expect_like_float64(by, scattered(rest.dtype(), rest.shape(), ones, 1), target.fk_gradients);
}

/// On every input, the identity and degenerate bones included.
void finite_gradients(const IkInput& input, const Target& target) {
  const Problem problem(input);
  const Grid<double> ones(problem.rows(), problem.tree.size(), 1);
  const Gradients gradients =
      target.ik_gradients(input, scattered(problem.dtype, result_shape(input), ones, 1));
  for (size_t index = 0; index < gradients.size(); ++index) {
    if (!gradients[index].defined()) continue;
    try {
      expect_finite("gradient", gradients[index]);
    } catch (const Mismatch& mismatch) {
      assume(!may_truly_overflow(problem, run_ik(target, input)));
      fail("gradient", fmt::format("of {}: {}", names_of<IkInput>.at(index), mismatch.message));
    }
  }
}

void ik_gradient_matches(const Differentiated<IkInput>& by, const Target& target) {
  constexpr double most_sensitivity = 1e5;
  const Problem problem(by.input);
  WeightedLoss loss;
  // Joints near a singularity are left out of the loss: no step is small enough for them.
  Grid<double> counted = accumulated_errors(problem, reference_ik(problem));
  for (double& entry : counted) {
    const double sensitivity = entry / epsilon_of(f64);
    const bool counts = sensitivity < most_sensitivity;
    if (counts) loss.tolerance += 9 * (entry + std::pow(sensitivity * step, 3));
    entry = counts ? 1 : 0;
  }
  loss.weights = scattered(f64, result_shape(by.input), counted, 1);
  for (int64_t row = 0; row < problem.rows(); ++row) loss.extents.push_back(extent(problem, row));
  expect_slope(by, loss, target.ik_gradients(by.input, loss.weights),
               [&](const IkInput& input) { return run_ik(target, input).to_array(f64); });
}

void fk_gradient_matches(const Differentiated<FkInput>& by, const Target& target) {
  const Tree tree(by.input.parents);
  const Grid<Vec3> rest(by.input.rest);
  WeightedLoss loss;
  Grid<double> counted =
      fk_errors(tree, f64, rest, reference_fk(tree, rest, Grid<Mat3>(by.input.rotations)));
  for (double& entry : counted) loss.tolerance += 3 * std::exchange(entry, 1);
  loss.weights = scattered(f64, by.input.rest.shape(), counted, 1);
  for (int64_t row = 0; row < rest.rows(); ++row) loss.extents.push_back(extent(rest, row));
  expect_slope(by, loss, target.fk_gradients(by.input, loss.weights),
               [&](const FkInput& input) { return run_fk(target, input).positions; });
}

/// Differences in float32 are too coarse to judge a gradient by.
bool has_float64(const Target& target) {
  return std::ranges::count(target.supports.dtypes, f64) > 0;
}

}  // namespace

void add_ik_gradient_checks(ContractBuilder& to) {
  to.add("finite_gradients", draw_ik_input, finite_gradients, /*cost=*/4);
  if (!has_float64(to.target)) return;
  to.add("gradient_matches", draw_differentiated<IkInput, draw_ik_input>, ik_gradient_matches,
         /*cost=*/8);
  to.add("backward_matches", draw_backward<IkInput, draw_ik_input, 4>, ik_backward_matches,
         /*cost=*/8);
}

void add_fk_gradient_checks(ContractBuilder& to) {
  if (!has_float64(to.target)) return;
  to.add("fk_gradient_matches", draw_differentiated<FkInput, draw_fk_input>, fk_gradient_matches,
         /*cost=*/2);
  to.add("fk_backward_matches", draw_backward<FkInput, draw_fk_input, 3>, fk_backward_matches,
         /*cost=*/2);
}

}  // namespace sf::kinematic
