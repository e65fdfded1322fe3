// An optimizer under test, and what it may declare: docs/optimizer.md.
#pragma once

#include <functional>
#include <vector>

#include "properties/optimizer/program.h"

namespace sf::optimization {

/// What makes a program one to refuse.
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

struct Supports {
  std::vector<Algorithm> algorithms = {Algorithm::adam};
  /// Options that stay at the library's default.
  std::vector<Option> fixed_options;
  std::vector<DType> dtypes = {f32, f64, f16, bf16};
  /// Parameters and gradients of any strides.
  bool layouts = true;
  /// It keeps its state in the memory that `Parameter::state` offers.
  bool state_layouts = false;
  /// Several groups, each with options of its own.
  bool groups = true;
  // Events.
  bool late_groups = true;
  bool changed_options = false;
  bool resume = true;
  std::vector<Flaw> refuses = {Flaw::bad_option, Flaw::repeated_parameter, Flaw::non_leaf};
};

struct Target {
  /// Trains the program's arrays in place. It adds to the trace after every step, so that an
  /// exception leaves the steps before it to be checked.
  std::function<void(const Program&, Trace&)> run;
  Supports supports;
};

}  // namespace sf::optimization
