// Points at the operator that a failure comes from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <shapefuzz/array.h>

namespace sf::explain {

/// One that the code under test called itself, or one step of a backward pass.
struct OperatorCall {
  enum class Values : uint8_t { finite, infinite, nan };

  std::string name;
  std::vector<Shape> inputs;
  std::vector<Shape> outputs;
  /// The worst among the inputs, and among the outputs.
  Values given = Values::finite;
  Values made = Values::finite;
  bool raised = false;
  /// An input requires a gradient, and a floating output does not.
  bool cuts_gradient = false;
  bool under_no_grad = false;
  /// The user's file and line, where the language tells.
  std::string place;
};

/// What is known of the failure.
struct FailureText {
  bool is_exception = false;
  std::string text;
};

/// "mul [2,1] x [2] -> [2,2]: both sides were broadcast". A line for each of up to three, the
/// first first; empty if no call stands out.
std::string blame(const std::vector<OperatorCall>& calls, const FailureText& failure);

}  // namespace sf::explain
