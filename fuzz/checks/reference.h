// Compares a function with its reference: the structure of the result, its dtypes and its values.
#pragma once

#include "fuzz/checks/comparison.h"

namespace sf::checks {

/// A function, and what it gave.
struct Answer {
  const Function& function;
  const Returned& returned;
};

/// Fails the case under the label "reference" unless they are alike.
void expect_match(const Arguments& arguments, const Answer& got, const Answer& want, Rules rules,
                  Evidence& evidence);

}  // namespace sf::checks
