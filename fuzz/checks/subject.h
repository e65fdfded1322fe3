// The function under test with one case's input, and the ways in which checks call it.
#pragma once

#include <optional>
#include <string>

#include "fuzz/checks/arguments.h"
#include "fuzz/signature/draw.h"

namespace sf::checks {

using detail::Function;
using detail::Returned;
using Outputs = std::vector<Array>;

/// The checks of a case share its first call.
class Subject {
 public:
  Subject(const signature::Signature& signature, const signature::Input& input,
          const Function& function)
      : signature_(signature), input_(input), function_(function) {}

  const signature::Signature& signature() const { return signature_; }
  const signature::Input& input() const { return input_; }
  const Arguments& arguments() const { return input_.arguments; }
  const Function& function() const { return function_; }

  const Outputs& outputs();
  /// The copies that the first call was given.
  const Arguments& arguments_after_call();

 private:
  const signature::Signature& signature_;
  const signature::Input& input_;
  const Function& function_;
  std::optional<Outputs> outputs_;
  Arguments given_;
};

Arguments cloned(const Arguments& arguments);

enum class Gradients : uint8_t { no, yes };

/// Calls on copies of the arguments, with the tensor library's random numbers as a case finds them.
/// The gradients are those of the sum of all outputs, each element times its `weight`.
Returned call(const Function& function, const Arguments& arguments,
              Gradients gradients = Gradients::no);
/// Nothing if the function refuses or discards the arguments.
std::optional<Returned> try_call(const Function& function, const Arguments& arguments,
                                 Gradients gradients = Gradients::no);
/// A refusal fails the check `label`, and says that it came `when` ("in float64").
Outputs call_or_fail(const Function& function, const Arguments& arguments, std::string_view label,
                     std::string_view when);

/// Unequal, so that no error cancels in the sum. The very first is 1.
double weight(size_t output, int64_t position);

/// "output 1: ", or nothing if there is but one.
std::string output_prefix(size_t output, const Outputs& outputs);
/// "x", or "samples[2]"
std::string operand_name(const signature::Parameter& parameter, size_t position);

}  // namespace sf::checks
