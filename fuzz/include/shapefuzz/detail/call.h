// One call of a function under test, in plain data. The templates of function.h need these types;
// they are not for users, and may change.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <shapefuzz/array.h>

namespace sf::detail {

enum class ArgumentKind : uint8_t { tensor, list, integer, real, boolean };

/// An array, with what a check must keep to when it makes another like it.
struct Operand {
  Array array;
  Layout layout;
  double lo = -HUGE_VAL;
  double hi = HUGE_VAL;
};

struct Argument {
  ArgumentKind kind = ArgumentKind::tensor;
  /// One for a tensor, none for a scalar.
  std::vector<Operand> operands;
  int64_t integer = 0;
  double real = 0;
  bool requires_grad = false;
};

using Arguments = std::vector<Argument>;

struct Call {
  const Arguments& arguments;
  bool wants_outputs = true;
  /// If set, gives a weight for each element of an output, and asks for the gradients of the
  /// weighted sum of all outputs.
  std::function<Array(size_t output, const Shape&)> weights;
};

struct Returned {
  std::vector<Array> outputs;
  /// One for each operand of each argument; undefined where no gradient arrived.
  std::vector<Array> gradients;
};

struct Function {
  /// What the function writes to its arguments reaches their arrays.
  std::function<Returned(const Call&)> call;
  /// What it takes, where the language says.
  std::optional<std::vector<ArgumentKind>> parameters;
  bool returns_values = true;
};

}  // namespace sf::detail
