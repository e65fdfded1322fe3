// What an optimizer may declare, and its options as torch.optim spells them: docs/optimizer.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <shapefuzz/dtype.h>

namespace sf::optimization {

enum class Algorithm : uint8_t {
  sgd,
  adam,
  adamw,
  rmsprop,
  adagrad,
  /// Any rule with a rate and a weight decay. It has no reference, only laws or another optimizer.
  other
};

enum class Option : uint8_t {
  lr,
  weight_decay,
  momentum,
  dampening,
  nesterov,
  beta1,
  beta2,
  eps,
  amsgrad,
  alpha,
  centered,
  lr_decay,
  initial_accumulator_value,
  maximize
};

/// One option and its value; 0 or 1 for a switch.
struct Setting {
  Option option = Option::lr;
  double value = 0;
};
using Settings = std::vector<Setting>;

/// An algorithm ignores the options of the others.
struct Options {
  double lr = 1e-3;
  double weight_decay = 0;
  double momentum = 0;
  double dampening = 0;
  bool nesterov = false;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  bool amsgrad = false;
  double alpha = 0.99;
  bool centered = false;
  double lr_decay = 0;
  /// Belongs to the optimizer as a whole: no group sets it.
  double initial_accumulator_value = 0;
  bool maximize = false;

  /// 0 or 1 for a switch.
  double get(Option option) const;
  /// A copy with `settings` applied.
  Options with(const Settings& settings) const;
};

/// What an optimizer may keep for a parameter, each of its shape and dtype.
template <class Tensor>
struct BuffersOf {
  Tensor momentum;
  /// Of the gradient: Adam's first moment, and that of centered RMSprop.
  Tensor average;
  /// The average of squared gradients, or Adagrad's sum of them.
  Tensor squares;
  /// AMSGrad's greatest `squares` so far.
  Tensor peak;

  auto all() { return std::array{&momentum, &average, &squares, &peak}; }
  auto all() const { return std::array{&momentum, &average, &squares, &peak}; }
};

/// What makes a training run one to refuse.
enum class Flaw : uint8_t {
  /// An option of the optimizer is out of range, or at odds with another.
  bad_option,
  bad_group_option,
  /// A parameter is in two groups.
  repeated_parameter,
  non_leaf,
  /// A parameter's elements share memory.
  overlap,
  gradient_shape
};

/// What an optimizer implements.
struct Supports {
  std::vector<Algorithm> algorithms = {Algorithm::adam};
  /// Options that stay at the library's default.
  std::vector<Option> fixed_options;
  /// It is always made with these. Groups still set options of their own.
  std::optional<Options> defaults;
  std::vector<DType> dtypes = {f32, f64, f16, bf16};
  /// Parameters and gradients of any strides.
  bool layouts = true;
  /// It keeps its state in the memory that `Parameter::state` offers.
  bool state_layouts = false;
  /// Several groups, each with options of its own.
  bool groups = true;
  // Events.
  bool late_groups = true;
  /// The learning rate changes between steps.
  bool schedules = true;
  /// So may any other option.
  bool changed_options = false;
  bool resume = true;
  std::vector<Flaw> refuses = {Flaw::bad_option, Flaw::repeated_parameter, Flaw::non_leaf};
  /// Of its parameters.
  int64_t min_rank = 0;
  int64_t max_rank = 5;
  /// Of one axis.
  int64_t max_size = 1 << 24;
  /// Parameters with no elements.
  bool empty_parameters = true;
};

}  // namespace sf::optimization
