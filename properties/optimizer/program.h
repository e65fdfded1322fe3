// A training run as plain data, and what an executor reports of it: docs/optimizer.md.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/optimizer.h>

namespace sf::optimization {

std::string_view name_of(Algorithm algorithm);
std::string_view name_of(Option option);
/// "lr=0.5, amsgrad=true"
std::string to_string(const Settings& settings);

bool is_switch(Option option);
std::span<const Option> options_of(Algorithm algorithm);
/// What torch.optim uses for an option that nobody sets.
Options library_defaults(Algorithm algorithm);

struct Parameter {
  /// Trained in place.
  Array value;
  bool frozen = false;
  /// If not, the optimizer is handed a result computed from it, which is invalid.
  bool is_leaf = true;
  /// If defined, the memory in which the optimizer is handed the gradient.
  Array gradient;
  /// Where defined, the memory in which the optimizer keeps its state.
  BuffersOf<Array> state;
};

struct Group {
  std::vector<int64_t> parameters;
  /// What the group sets for itself. It inherits the rest from the optimizer.
  Settings settings;
  /// The step before which it is added; none if the optimizer is made with it. Never decreases
  /// from one group to the next.
  std::optional<int64_t> added_at;
};

enum class Op : uint8_t {
  /// `input * data`
  scale,
  /// With `other`, which is first summed if its shape is not that of `input`.
  add,
  multiply,
  square,
  tanh,
  /// The elements where `data` is true, on one axis.
  select,
  sum,
  detach
};

/// Operands number the parameters first, and then the nodes.
struct Node {
  Op op = Op::scale;
  int64_t input = 0;
  int64_t other = -1;
  Array data;
  /// Computed inside a no-grad scope.
  bool no_grad = false;
};

struct Graph {
  /// Parameters are cast to this on entry, once each.
  DType dtype = f32;
  std::vector<Node> nodes;
  /// The operands that enter the loss.
  std::vector<int64_t> outputs;
};

/// One forward and backward pass. Its loss is the sum of `output * weights` over all outputs.
struct Pass {
  std::vector<Array> weights;
  /// Parameters that enter detached.
  std::vector<int64_t> idle;
};

/// What `zero_grad` does to the gradients of the optimizer's parameters; `keep` does not call it.
enum class Clearing : uint8_t { to_none, to_zero, keep };

struct Change {
  int64_t group = 0;
  Settings settings;
};

/// In order: resume, add the groups that are due, change options, clear, run the passes, step.
struct Step {
  /// Saves the optimizer to bytes, and loads them into a new one over new handles of the
  /// parameters. That one is made with the groups so far, as they were first set.
  bool resume = false;
  /// If any, the parameters first take these values.
  std::vector<Array> start_values;
  std::vector<Change> changes;
  Clearing clearing = Clearing::to_none;
  std::vector<Pass> passes;
};

struct Program {
  Algorithm algorithm = Algorithm::adam;
  Options defaults;
  std::vector<Parameter> parameters;
  std::vector<Group> groups;
  Graph graph;
  std::vector<Step> steps;
  /// For an optimizer that draws random numbers: each step starts from this and its own number.
  int64_t seed = 0;
};

/// Copies of one parameter and its gradient around one step of the optimizer.
struct Observation {
  /// Undefined if it has none.
  Array gradient_before;
  Array gradient_after;
  Array value_after;
};

/// By step, then by parameter.
using Trace = std::vector<std::vector<Observation>>;

inline bool is_present(const Group& group, int64_t step) {
  return !group.added_at || *group.added_at <= step;
}

}  // namespace sf::optimization
