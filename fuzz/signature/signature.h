// A signature such as "x: f32[B,C]; B in 1..8" as a generator. docs/signatures.md has the grammar.
//
// Start at `parse` in parse.cpp, which runs the stages of resolve.h to make the Signature below.
// draw.cpp then draws a case's arguments from it, and solve.cpp keeps them within its constraints.
// The arguments are a tree of Forms, whose leaves are the Parameters.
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
using detail::Form;
using detail::Invariant;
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
  /// It has `|1`.
  bool may_broadcast = false;
  /// Then the flag that says whether its size is 1.
  std::string flag;

  bool is(std::string_view name) const { return size && size->expression.root().name == name; }
};

/// A dtype as a signature names it: one of an Array, or pairs of those.
struct ElementType {
  DType dtype = f32;
  bool is_complex = false;

  bool operator==(const ElementType&) const = default;
};

std::string_view name_of(ElementType type);
std::optional<ElementType> element_type_named(std::string_view spelling);
std::vector<std::string> element_type_names();

struct TensorType {
  /// Those on offer. With a `dtype_name`, they are that name's.
  std::vector<ElementType> dtypes;
  std::string dtype_name;
  std::vector<Axis> axes;
  size_t place = 0;
};

/// Lengths, or what follows from some.
struct Sequences {
  enum class Part : uint8_t { lengths, mask, offsets, total, longest, shortest };

  Part part = Part::lengths;
  /// The name of the lengths, and their position among the parameters.
  std::string name;
  size_t lengths = 0;
  // Of a mask.
  bool is_left_padded = false;
  bool is_inverted = false;
};

struct Parameter {
  /// An identifier. Inside a dict it is the key, unless that would name two things.
  std::string name;
  size_t place = 0;
  /// How a report calls it: "batch['ids']". In a list, the part before the index, and the rest.
  std::string path;
  std::string path_in_element;
  ArgumentKind kind = ArgumentKind::tensor;
  /// What a list holds.
  ArgumentKind element = ArgumentKind::tensor;
  /// Of a tensor, or of each element of a list.
  TensorType type;
  /// The leaves of one list share its name.
  std::string list_name;
  std::optional<Formula> length;
  std::optional<Bounds> values;
  /// A label beside its range: `in 0..<C or -100`.
  std::optional<int64_t> ignored;
  std::vector<detail::Constant> options;
  Invariant invariant = Invariant::none;
  std::optional<Sequences> sequences;
  /// The flags of the optionals around it.
  std::vector<size_t> conditions;
  /// False in a `let` clause.
  bool is_passed = true;
  bool takes_any_value = false;
  bool requires_grad = false;
  bool is_contiguous = false;

  bool holds_tensors() const {
    return (kind == ArgumentKind::list ? element : kind) == ArgumentKind::tensor;
  }
  /// Its values are `sorted`, `unit` or the like, along an axis of the size `dim`.
  bool is_tied_along(std::string_view dim) const {
    return is_structured(invariant) && type.axes.back().is(dim);
  }
  /// If it is a mask of the lengths at this position.
  const Sequences* as_mask_of(size_t lengths) const {
    return sequences && is(Sequences::Part::mask) && sequences->lengths == lengths ? &*sequences
                                                                                   : nullptr;
  }
  bool is(Sequences::Part part) const { return sequences && sequences->part == part; }
  /// It is computed from lengths, and not drawn.
  bool is_derived() const { return sequences && !is(Sequences::Part::lengths); }
};

/// What one clause gives.
struct NamedArgument {
  Form form;
  size_t place = 0;
  bool is_keyword = false;
  /// False after `let`.
  bool is_passed = true;
  /// Lengths from which another argument follows. A function need not take them.
  bool is_dispensable = false;
};

struct DTypeName {
  std::string name;
  size_t place = 0;
  std::vector<ElementType> dtypes;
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
  /// If there are any, its only values, in rising order.
  std::vector<int64_t> options;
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
  /// It has only the bounds that hold for very large cases too.
  bool is_very_large = false;
  std::vector<NamedArgument> arguments;
  std::vector<Parameter> parameters;
  std::vector<DTypeName> dtype_names;
  /// In the order of their first appearance.
  std::vector<Variable> variables;
  /// All that must hold beyond the variables' ranges, said or implied.
  std::vector<Formula> constraints;
  /// Those that use `sum(n)` and its like, and so can only be tested once lengths are drawn.
  std::vector<Formula> constraints_on_lengths;
  std::vector<ListGroup> lists;
  /// Where `...` first appears.
  std::optional<size_t> leading_place;
  /// The order of drawing. Lengths follow, and then the other tensors and scalars.
  std::vector<Step> steps;

  std::optional<size_t> variable(std::string_view name) const;
  std::vector<std::string> variable_names() const;
  /// The position of the lengths of which `name` is the sum, the least or the greatest.
  std::optional<size_t> lengths_behind(std::string_view name) const;
};

inline constexpr Interval all_integers{INT64_MIN, INT64_MAX};
inline constexpr Interval default_sizes{1, engine::default_max_size};

/// Throws SignatureError.
Signature parse(std::string text, bool is_very_large = false);

/// Types such as "f32[B,C]; [B]", in the names of `signature`. No dtype means any.
std::vector<TensorType> parse_results(std::string_view text, const Signature& signature);

/// The names in a type's sizes, or in bounds.
std::vector<Formula> formulas_of(const TensorType& type);
std::vector<Formula> formulas_of(const std::optional<Bounds>& bounds);
bool mentions(const Formula& formula, std::string_view name);

/// Nothing if the dtype holds no value of the parameter's range.
std::optional<Values> values_of(const Parameter& parameter, DType dtype, const engine::Dims& dims);

/// What a report adds to a container's name for its child: "['ids']", "[0]", or ".0" in a tuple.
std::string step_to(const Form& container, size_t child);

/// "x", or "samples[2]['ids']" for an element of a list.
std::string operand_name(const Parameter& parameter, size_t position);

}  // namespace sf::signature
