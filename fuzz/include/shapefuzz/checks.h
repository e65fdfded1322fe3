// Checks that need no reference. docs/checks.md says what each one accepts.
//
// A check that compares values measures how far rounding can move each of them. A `tolerance`
// replaces that measure, unless it is only relative: then the two add up.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <shapefuzz/detail/call.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

namespace sf {

/// A check and its arguments, to be passed after the function under test. The functions below make
/// one, and any check can also be asked for by its name: `sf::Check{"finite"}`.
struct Check {
  std::string name;
  /// For a check that takes one, such as the dim of `batch_independent`.
  std::string text = {};
  std::optional<Tolerance> tolerance = {};
  /// Set by `sf::matches`.
  std::optional<detail::Function> reference = {};
};

/// A sample gives the same result alone as in a batch. `dim` names the batch's size.
inline Check batch_independent(std::string dim, std::optional<Tolerance> tolerance = {}) {
  return {"batch_independent", std::move(dim), tolerance};
}
/// Neither what lies under the padding nor how much of it there is changes a result at the real
/// places. `mask` names a mask or lengths.
inline Check padding_independent(std::string mask, std::optional<Tolerance> tolerance = {}) {
  return {"padding_independent", std::move(mask), tolerance};
}
/// Permuting the arguments along `dim` permutes the outputs that have it, and changes no others.
inline Check equivariant(std::string dim, std::optional<Tolerance> tolerance = {}) {
  return {"equivariant", std::move(dim), tolerance};
}
/// Permuted, sliced and offset arguments give what their contiguous copies give.
inline Check layout_independent(std::optional<Tolerance> tolerance = {}) {
  return {"layout_independent", "", tolerance};
}
/// The device of the run gives what the CPU gives. A run on the CPU leaves it out.
inline Check device_independent(std::optional<Tolerance> tolerance = {}) {
  return {"device_independent", "", tolerance};
}
/// The result is close to that for the same arguments in float64.
inline Check close_to_float64(std::optional<Tolerance> tolerance = {}) {
  return {"close_to_float64", "", tolerance};
}
/// Autograd agrees with finite differences, for the arguments marked `grad`.
inline Check gradients_match(std::optional<Tolerance> tolerance = {}) {
  return {"gradients_match", "", tolerance};
}
/// No byte of an argument's memory changes.
inline Check inputs_unchanged() { return {"inputs_unchanged"}; }
/// Finite arguments give finite outputs, and finite gradients for those marked `grad`.
inline Check finite() { return {"finite"}; }
/// A second call gives exactly the same.
inline Check repeatable() { return {"repeatable"}; }
/// The outputs have these types, in the signature's names: "f32[B]; [B,C]".
inline Check returns(std::string types) { return {"returns", std::move(types)}; }

namespace detail {

/// Throws if the signature is wrong, or if the function or a check does not fit it.
Property given(std::string signature, Function function, const std::vector<Check>& checks);
Property given(std::function<Arguments(Source&)> generate, Function function,
               const std::vector<Check>& checks);

}  // namespace detail
}  // namespace sf
