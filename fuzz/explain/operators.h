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

/// A call that did something odd.
struct Suspect {
  enum class Reason : uint8_t { raised, made_nan, made_infinity, cut_gradient, broadcast };

  Reason reason = Reason::raised;
  /// A hash of its name and place.
  uint64_t source = 0;
  /// A hash of those and of the call before it, since one line may call an operator twice.
  uint64_t site = 0;
  /// "mul [2,1] x [2] -> [2,2]: both sides were broadcast".
  std::string line;
};

/// What leaves the worker of one case's log.
struct OperatorSummary {
  /// The first of each site and reason, in the order of the calls.
  std::vector<Suspect> suspects;
  /// Of all calls, sorted.
  std::vector<uint64_t> sites;
  int64_t calls = 0;
  /// Of all their inputs and outputs.
  int64_t elements = 0;
};

OperatorSummary summary_of(const std::vector<OperatorCall>& calls);

/// Those that could explain the failure. All have one reason.
std::vector<Suspect> likeliest(const std::vector<Suspect>& suspects, const FailureText& failure);

/// Whether a case that passes can show it to be harmless.
bool can_be_cleared(const Suspect& suspect);
/// Removes the broadcasts, NaNs and infinities that a passing case has too.
void clear_suspects(std::vector<Suspect>& suspects, const OperatorSummary& passing);

/// A line for each of the first three. Which of them reaches the failure is not known.
std::string to_string(const std::vector<Suspect>& suspects);

}  // namespace sf::explain
