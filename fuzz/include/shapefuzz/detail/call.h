// One call of a function under test, in plain data. The templates of function.h need these types;
// they are not for users, and may change.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/detail/constant.h>

namespace sf::detail {

enum class ArgumentKind : uint8_t { tensor, list, integer, real, boolean, choice };

/// What holds of an array's values, beside their range. `fixed` ones, such as a mask that goes with
/// lengths, must not be changed at all.
enum class Invariant : uint8_t { none, fixed, probabilities, sorted, unit, rotation, spd };

inline bool is_structured(Invariant invariant) {
  return invariant != Invariant::none && invariant != Invariant::fixed;
}

/// The others hold along the last axis.
inline bool is_of_matrices(Invariant invariant) {
  return invariant == Invariant::rotation || invariant == Invariant::spd;
}

/// An array, with what a check must keep to when it makes another like it.
struct Operand {
  Array array;
  Layout layout;
  double lo = -HUGE_VAL;
  double hi = HUGE_VAL;
  /// Where its values lie in ordinary use.
  double ordinary_lo = -8;
  double ordinary_hi = 8;
  Invariant invariant = Invariant::none;
  /// The array has one more axis, of the real and the imaginary part.
  bool is_complex = false;
};

/// For an array whose range nobody stated.
Operand operand_of(Array array);

/// A leaf of the tree of arguments. Checks see only the leaves, in a row.
struct Argument {
  ArgumentKind kind = ArgumentKind::tensor;
  /// One for a tensor, none for a scalar or for what is absent.
  std::vector<Operand> operands;
  /// Also the length of a list, and the position of a choice among its options.
  int64_t integer = 0;
  double real = 0;
  /// The range of a real scalar.
  double real_lo = 0;
  double real_hi = 0;
  bool requires_grad = false;
  /// What a list holds. A scalar is an array with no axis there.
  ArgumentKind element = ArgumentKind::tensor;
  std::vector<Constant> options;
};

using Arguments = std::vector<Argument>;

/// The value of a leaf that is no tensor, or of its element at `position`.
Constant scalar_of(const Argument& argument, size_t position = 0);

/// How an argument is put together from leaves.
struct Form {
  /// A `list` repeats its child. A `fixed_list` has each child once, as a tuple does.
  enum class Kind : uint8_t { leaf, optional, list, fixed_list, tuple, dict };

  Kind kind = Kind::leaf;
  /// Also the flag of an optional, and a leaf that has a list's length.
  size_t leaf = 0;
  /// The name of an argument, or its key in a dict.
  std::string key;
  std::vector<Form> children;
};

struct Call {
  const Arguments& arguments;
  bool wants_outputs = true;
  /// If set, asks for a backward pass, and gives the gradient that comes into each output.
  std::function<Array(size_t output, DType, const Shape&)> incoming;
  /// One for each parameter, where the function says what it takes.
  std::span<const Form> forms;
};

/// What a result holds beside the values of its tensors.
struct Structure {
  /// The result with `tensor` for each tensor or number, as in "(tensor, None)". Empty for one
  /// tensor alone.
  std::string text;
  /// The outputs that were plain numbers, and so have no dtype of their own.
  std::vector<size_t> numbers;
  /// The outputs that were converted, with their own dtypes: complex to pairs, and float8 to f32.
  std::vector<std::pair<size_t, std::string>> converted;
};

struct Returned {
  std::vector<Array> outputs;
  Structure structure;
  /// After a backward pass, the outputs that took part in it.
  std::vector<size_t> tracked;
  /// One for each operand of each argument; undefined where no gradient arrived.
  std::vector<Array> gradients;
};

/// The type of a parameter in C++.
struct ParameterType {
  enum class Kind : uint8_t { tensor, integer, real, boolean, text, optional, vector, map, tuple };

  Kind kind = Kind::tensor;
  std::vector<ParameterType> children;
};

struct Function {
  /// What the function writes to its arguments reaches their arrays.
  std::function<Returned(const Call&)> call;
  /// What it takes, where the language says.
  std::optional<std::vector<ParameterType>> parameters;
  bool returns_values = true;
};

}  // namespace sf::detail
