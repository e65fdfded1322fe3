// A signature such as "x: f32[B,C]; B in 1..8" as a generator. docs/signatures.md has the grammar.
//
// Start at `parse` in parse.cpp, which runs the stages of resolve.h to make the Signature below.
// draw.cpp then draws a case's arguments from it, and solve.cpp keeps them within its constraints.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <shapefuzz/detail/call.h>
#include <shapefuzz/source.h>

#include "fuzz/engine/expression.h"
#include "fuzz/property/errors.h"

namespace sf::signature {

using detail::ArgumentKind;
using engine::Expression;

/// The message shows the line, with a caret under `place`.
class SignatureError : public runner::InputError {
 public:
  SignatureError(std::string_view text, size_t place, const std::string& cause);
};

/// Every `place` is an offset in the signature's text.
struct Formula {
  Expression expression;
  size_t place = 0;
};

using Bound = std::variant<double, Formula>;

struct Bounds {
  Bound lo;
  Bound hi;
  bool excludes_hi = false;
  size_t place = 0;
};

struct Axis {
  /// Nothing for `...`.
  std::optional<Formula> size;
  /// Its first name has a `~`.
  bool is_ragged = false;

  bool is(std::string_view name) const { return size && size->expression.root().name == name; }
};

struct TensorType {
  /// Those on offer. With a `dtype_name`, they are that name's.
  std::vector<DType> dtypes;
  std::string dtype_name;
  std::vector<Axis> axes;
  size_t place = 0;
};

struct Parameter {
  std::string name;
  size_t place = 0;
  ArgumentKind kind = ArgumentKind::tensor;
  /// Of a tensor, or of each element of a list.
  TensorType type;
  std::optional<Formula> length;
  std::optional<Bounds> values;
  bool takes_any_value = false;
  bool requires_grad = false;
  bool is_contiguous = false;
};

struct DTypeName {
  std::string name;
  size_t place = 0;
  std::vector<DType> dtypes;
};

struct Interval {
  int64_t lo = 0;
  int64_t hi = 0;
};

/// A dim, or an int or bool argument.
struct Variable {
  enum class Role : uint8_t { size, integer, flag };

  std::string name;
  size_t place = 0;
  Role role = Role::size;
  Interval range;
  bool is_ragged = false;
  /// Some constraint mentions it.
  bool is_constrained = false;
};

/// Lists of one length, drawn element by element together.
struct ListGroup {
  std::vector<size_t> parameters;
  std::vector<size_t> ragged_variables;
  /// The variable that the list's own draw settles, so that shrinking can delete any element.
  std::optional<size_t> length_variable;
};

struct Step {
  enum class Kind : uint8_t { variable, leading_axes, lists };

  Kind kind = Kind::variable;
  size_t index = 0;
};

struct Signature {
  std::string text;
  std::vector<Parameter> parameters;
  std::vector<DTypeName> dtype_names;
  /// In the order of their first appearance.
  std::vector<Variable> variables;
  /// All that must hold beyond the variables' ranges, said or implied.
  std::vector<Formula> constraints;
  std::vector<ListGroup> lists;
  /// Where `...` first appears.
  std::optional<size_t> leading_place;
  /// The order of drawing. Tensors and floats follow.
  std::vector<Step> steps;

  std::optional<size_t> variable(std::string_view name) const;
  std::vector<std::string> variable_names() const;
};

inline constexpr Interval all_integers{INT64_MIN, INT64_MAX};
inline constexpr Interval default_sizes{1, engine::default_max_size};

/// Throws SignatureError.
Signature parse(std::string text);

/// Types such as "f32[B,C]; [B]", in the names of `signature`. No dtype means any.
std::vector<TensorType> parse_results(std::string_view text, const Signature& signature);

/// The names in a type's sizes, or in bounds.
std::vector<Formula> formulas_of(const TensorType& type);
std::vector<Formula> formulas_of(const std::optional<Bounds>& bounds);
bool mentions(const Formula& formula, std::string_view name);

/// Nothing if the dtype holds no value of the parameter's range.
std::optional<Values> values_of(const Parameter& parameter, DType dtype, const engine::Dims& dims);

/// "x", or "samples[2]" for an element of a list.
std::string operand_name(const Parameter& parameter, size_t position);

}  // namespace sf::signature
