// Checks a trace against the reference, one step at a time.
#include <fmt/format.h>

#include "properties/optimizer/reference.h"

namespace sf::optimization {
namespace {

using Reals = std::vector<double>;

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

std::string number_text(double value, DType dtype) {
  return dtype == f64 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
}

std::string wanted_text(Interval want) {
  const double radius = (want.hi - want.lo) / 2;
  if (radius == 0) return fmt::format("{:.9g}", want.lo);
  // As many digits as the interval vouches for.
  const int digits = std::clamp(static_cast<int>(std::log10(want.magnitude() / radius)), 3, 17);
  return fmt::format("{:.{}g} (+-{:.1g})", want.middle(), digits, radius);
}

/// "p1[0,2]", or "p1" if it has one element.
std::string element_name(const Program& program, int64_t parameter, int64_t position) {
  const Shape& shape = program.parameters[parameter].value.shape();
  Shape coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    coordinates[axis] = position % shape[axis];
  }
  return fmt::format("p{}{}", parameter, numel(shape) == 1 ? "" : sf::to_string(coordinates));
}

class TraceChecker {
 public:
  explicit TraceChecker(const Program& program)
      : program_(program),
        group_of_(program.parameters.size(), -1),
        gradients_(program.parameters.size()) {
    for (const Parameter& parameter : program.parameters) {
      values_.push_back(parameter.value.reals());
      optimizers_.emplace_back(program.algorithm, parameter.value.dtype());
    }
    for (const Group& group : program.groups) {
      for (const int64_t parameter : group.parameters) group_of_[parameter] = std::ssize(options_);
      options_.push_back(program.defaults.with(group.settings));
    }
  }

  /// Everything that comes before the optimizer's step.
  void begin(int64_t index) {
    step_ = index;
    const Step& step = program_.steps[index];
    for (size_t parameter = 0; parameter < step.start_values.size(); ++parameter) {
      values_[parameter] = step.start_values[parameter].reals();
    }
    for (const auto& [group, settings] : step.changes)
      options_[group] = options_[group].with(settings);
    for (int64_t parameter = 0; parameter < std::ssize(gradients_); ++parameter) {
      Gradient& gradient = gradients_[parameter];
      if (!gradient || !is_optimized(parameter)) continue;
      if (step.clearing == Clearing::to_zero) std::ranges::fill(*gradient, Interval{});
      if (step.clearing == Clearing::to_none) gradient.reset();
    }
    for (const Pass& pass : step.passes) accumulate_gradients(program_, pass, values_, gradients_);
  }

  void check(int64_t parameter, const Observation& seen) {
    parameter_ = parameter;
    expect_like_parameter(seen.value_after);
    Reals after = seen.value_after.reals();
    const std::optional<Reals> gradient = checked_gradient(seen);
    if (gradient && is_optimized(parameter)) {
      expect_step(after, optimizers_[parameter].step(options_[group_of_[parameter]],
                                                     values_[parameter], *gradient));
    } else {
      expect_same("stray_move", "", values_[parameter], after,
                  gradient ? "it is in no group yet" : "it has no gradient");
    }
    values_[parameter] = std::move(after);
    if (gradient) gradients_[parameter] = exact_intervals(*gradient);
  }

 private:
  bool is_optimized(int64_t parameter) const {
    return group_of_[parameter] >= 0 && is_present(program_.groups[group_of_[parameter]], step_);
  }

  const Array& initial() const { return program_.parameters[parameter_].value; }
  std::string text(double value) const { return number_text(value, initial().dtype()); }
  std::string element(size_t position) const {
    return element_name(program_, parameter_, static_cast<int64_t>(position));
  }

  template <class... Arguments>
  [[noreturn]] void reject(std::string_view label, fmt::format_string<Arguments...> format,
                           Arguments&&... arguments) const {
    fail(label, fmt::format("in step {}, {}", step_ + 1,
                            fmt::format(format, std::forward<Arguments>(arguments)...)));
  }

  void expect_like_parameter(const Array& array) const {
    expect_dtype("type", array, initial().dtype());
    expect_shape("type", array, initial().shape());
  }

  void expect_same(std::string_view label, std::string_view prefix, const Reals& before,
                   const Reals& after, std::string_view reason) const {
    for (size_t i = 0; i < before.size(); ++i) {
      if (same(before[i], after[i])) continue;
      reject(label, "{}{} went from {} to {}, although {}", prefix, element(i), text(before[i]),
             text(after[i]), reason);
    }
  }

  std::optional<Reals> checked_gradient(const Observation& seen) const {
    const Gradient& want = gradients_[parameter_];
    if (want && !seen.gradient_before.defined()) {
      reject("no_gradient", "the loss depends on p{}, but it gets no gradient and so never moves",
             parameter_);
    }
    if (!want && seen.gradient_before.defined()) {
      reject("stray_gradient", "p{} has the gradient {}, want none", parameter_,
             values_string(seen.gradient_before));
    }
    if (seen.gradient_after.defined() != want.has_value()) {
      reject("gradient_changed", "the optimizer {} the gradient of p{}", want ? "dropped" : "made",
             parameter_);
    }
    if (!want) return std::nullopt;
    expect_like_parameter(seen.gradient_before);
    expect_like_parameter(seen.gradient_after);
    Reals got = seen.gradient_before.reals();
    for (size_t i = 0; i < got.size(); ++i) {
      if ((*want)[i].holds(got[i])) continue;
      reject("gradient", "the gradient of {} is {}, want {}", element(i), text(got[i]),
             wanted_text((*want)[i]));
    }
    expect_same("gradient_changed", "the gradient of ", got, seen.gradient_after.reals(),
                "a step may only read it");
    return got;
  }

  void expect_step(const Reals& after, const Intervals& want) const {
    const Reals& before = values_[parameter_];
    for (size_t i = 0; i < after.size(); ++i) {
      if (want[i].holds(after[i])) continue;
      const std::string wanted = wanted_text(want[i]);
      if (after[i] == before[i]) {
        reject("step", "{} stayed at {}, want {}", element(i), text(before[i]), wanted);
      }
      reject("step", "{} went from {} to {}, want {}", element(i), text(before[i]), text(after[i]),
             wanted);
    }
  }

  const Program& program_;
  std::vector<int64_t> group_of_;
  std::vector<Options> options_;
  std::vector<Reals> values_;
  std::vector<Gradient> gradients_;
  std::vector<ReferenceOptimizer> optimizers_;
  int64_t step_ = 0;
  int64_t parameter_ = 0;
};

}  // namespace

std::optional<Fault> find_fault(const Program& program, const Trace& trace) {
  TraceChecker checker(program);
  for (int64_t step = 0; step < std::ssize(trace); ++step) {
    checker.begin(step);
    for (int64_t parameter = 0; parameter < std::ssize(program.parameters); ++parameter) {
      try {
        checker.check(parameter, trace[step].at(parameter));
      } catch (const Mismatch& mismatch) {
        return Fault{parameter, mismatch};
      }
    }
  }
  return std::nullopt;
}

}  // namespace sf::optimization
