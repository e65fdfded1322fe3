// The stages between a signature's clauses and its draws. Each throws SignatureError.
#pragma once

#include "fuzz/signature/signature.h"

namespace sf::signature {

/// `C in 1..300`
struct RangeClause {
  std::string name;
  size_t place = 0;
  Bounds bounds;
};

/// Gives a type the dtypes of its dtype name.
void resolve_dtype(TensorType& type, const Signature& signature, std::string_view text);

/// Finds the variables, and what the clauses imply for them.
void resolve(Signature& signature, const std::vector<RangeClause>& ranges);

/// Proves that the constraints can be met, and keeps those that the ranges do not ensure.
void settle_constraints(Signature& signature);

/// Groups the lists, and orders the steps.
void plan_draws(Signature& signature);

}  // namespace sf::signature
