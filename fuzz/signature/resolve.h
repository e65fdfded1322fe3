// The stages between a signature's clauses and its draws. Each throws SignatureError.
#pragma once

#include "fuzz/signature/signature.h"

namespace sf::signature {

/// `C in 1..300`, or `C in 3|4`
struct RangeClause {
  std::string name;
  size_t place = 0;
  Bounds bounds;
  std::vector<detail::Constant> options;
};

/// Gives a type the dtypes of its dtype name.
void resolve_dtype(TensorType& type, const Signature& signature, std::string_view text);

/// Whether it has `sum(n)` or the like.
bool uses_lengths(const Signature& signature, const Formula& formula);

/// Gives each leaf its dtypes, ties masks and offsets to their lengths, and checks its modifiers.
void resolve_leaves(Signature& signature);

/// Finds the variables, and what the clauses imply for them.
void resolve(Signature& signature, const std::vector<RangeClause>& ranges);

/// Proves that the constraints can be met, and keeps those that the ranges do not ensure.
void settle_constraints(Signature& signature);

/// Groups the lists, and orders the steps.
void plan_draws(Signature& signature);

}  // namespace sf::signature
