// The function under test with one case's input, and the ways in which checks call it.
#pragma once

#include <optional>
#include <string>

#include <shapefuzz/expect.h>

#include "fuzz/checks/arguments.h"
#include "fuzz/signature/draw.h"

namespace sf::checks {

using detail::Function;
using detail::Returned;
using Outputs = std::vector<Array>;

/// What one check saw in one case.
struct Evidence {
  bool has_compared = false;
  bool has_compared_integers = false;
  /// An output was NaN throughout, on both sides.
  bool has_met_only_nan = false;
  /// A difference was excused because a tie or a threshold lies close by.
  bool has_met_jump = false;
  /// Why nothing was compared, if nothing was.
  std::string_view cause = "the result holds no tensor";

  /// Empty if something was compared. A length beside an output of NaNs is too little.
  std::string_view why_unchecked() const {
    if (has_compared) return {};
    if (has_met_only_nan) return "both sides gave only NaN";
    return has_compared_integers ? "" : cause;
  }
};

/// What a comparison allows.
struct Rules {
  std::optional<Tolerance> tolerance;
  /// Whether a tie or a threshold within a few roundings of the input excuses any difference.
  bool excuses_jumps = true;
  /// The wanted side is another function, whose own error against float64 is worth measuring.
  bool has_reference = false;
  /// A backward pass cancels far more than its result shows.
  bool is_gradient = false;
  /// Both sides may round to this dtype, whatever their arguments and results are.
  DType precision = f64;
};

/// The layout of the gradient that comes into each output. `expanded` is what `sum()` sends back.
enum class Incoming : uint8_t { contiguous, expanded, transposed, sliced, expanded_rows };

/// The checks of a case share its first call.
class Subject {
 public:
  Subject(const signature::Signature& signature, const signature::Input& input,
          const Function& function, Incoming incoming)
      : signature_(signature), input_(input), function_(function), incoming_(incoming) {}

  const signature::Signature& signature() const { return signature_; }
  const signature::Input& input() const { return input_; }
  const Arguments& arguments() const { return input_.arguments; }
  const Function& function() const { return function_; }
  Incoming incoming() const { return incoming_; }
  std::string name_at(OperandPlace place) const {
    return operand_name(signature_.parameters[place.argument], place.position);
  }

  const Returned& returned();
  bool has_returned() const { return returned_.has_value(); }
  const Outputs& outputs() { return returned().outputs; }
  /// The copies that the first call was given.
  const Arguments& arguments_after_call();

  /// Of the running check. The rules have its tolerance.
  Rules rules;
  Evidence evidence;

 private:
  const signature::Signature& signature_;
  const signature::Input& input_;
  const Function& function_;
  Incoming incoming_;
  std::optional<Returned> returned_;
  Arguments given_;
};

Arguments cloned(const Arguments& arguments);

/// A backward pass, after the call.
struct Backward {
  Incoming incoming = Incoming::contiguous;
  /// The same values, but in a contiguous copy.
  bool is_copied = false;
  /// If there are any, one for each output, whose values take the place of `weight`.
  std::vector<Operand> weights;
};

/// Calls on copies of the arguments, with the tensor library's random numbers as a case finds them.
/// The gradient that comes into an output's element is its `weight`, unless that is expanded.
Returned call(const Function& function, const Arguments& arguments,
              const std::optional<Backward>& backward = {});
/// Nothing if the function refuses or discards the arguments.
std::optional<Returned> try_call(const Function& function, const Arguments& arguments,
                                 const std::optional<Backward>& backward = {});
/// A refusal fails the check `label`, and says that it came `when` ("in float64").
Returned call_or_fail(const Function& function, const Arguments& arguments, std::string_view label,
                      std::string_view when, const std::optional<Backward>& backward = {});

/// `function`, given `change(arguments)`. The function must outlive it.
Function preceded_by(const Function& function, std::function<Arguments(const Arguments&)> change);
/// The same, given its arguments `widened` to `dtype`.
Function widened(const Function& function, DType dtype);

/// Unequal, so that no error cancels in the sum. The very first is 1.
double weight(size_t output, int64_t position);

/// The `weight` of each element.
Array weights_for(size_t output, DType dtype, const Shape& shape);

/// "output 1: ", or nothing if there is but one.
std::string output_prefix(size_t output, const Outputs& outputs);

}  // namespace sf::checks
