// One call of a function under test, in plain data. The templates of function.h need these types;
// they are not for users, and may change.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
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
  /// Where its values lie in ordinary use.
  double ordinary_lo = -8;
  double ordinary_hi = 8;
};

struct Argument {
  ArgumentKind kind = ArgumentKind::tensor;
  /// One for a tensor, none for a scalar.
  std::vector<Operand> operands;
  int64_t integer = 0;
  double real = 0;
  /// The range of a real scalar.
  double real_lo = 0;
  double real_hi = 0;
  bool requires_grad = false;
};

using Arguments = std::vector<Argument>;

struct Call {
  const Arguments& arguments;
  bool wants_outputs = true;
  /// If set, asks for a backward pass, and gives the gradient that comes into each output.
  std::function<Array(size_t output, DType, const Shape&)> incoming;
};

/// What a result holds beside the values of its tensors.
struct Structure {
  /// The result with `tensor` for each tensor or number, as in "(tensor, None)". Empty for one
  /// tensor alone.
  std::string text;
  /// The outputs that were plain numbers, and so have no dtype of their own.
  std::vector<size_t> numbers;
};

struct Returned {
  std::vector<Array> outputs;
  Structure structure;
  /// After a backward pass, the outputs that took part in it.
  std::vector<size_t> tracked;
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
