// Checks that need no reference. docs/checks.md says what each one accepts.
//
// A check that compares values measures how far rounding can move each of them. A `tolerance`
// replaces that measure, unless it is only relative: then the two add up.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <shapefuzz/detail/call.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

namespace sf {

namespace checks {
struct Definition;
}

/// What the functions below return, to be passed after the function under test.
struct Check {
  std::shared_ptr<const checks::Definition> definition;
};

/// A sample gives the same result alone as in a batch. `dim` names the batch's size.
Check batch_independent(std::string dim, std::optional<Tolerance> tolerance = {});
/// Permuted, sliced and offset arguments give what their contiguous copies give.
Check layout_independent(std::optional<Tolerance> tolerance = {});
/// The device of the run gives what the CPU gives. A run on the CPU leaves it out.
Check device_independent(std::optional<Tolerance> tolerance = {});
/// The result is close to that for the same arguments in float64.
Check close_to_float64(std::optional<Tolerance> tolerance = {});
/// Autograd agrees with finite differences, for the arguments marked `grad`.
Check gradients_match(std::optional<Tolerance> tolerance = {});
/// No byte of an argument's memory changes.
Check inputs_unchanged();
/// Finite arguments give finite outputs, and finite gradients for those marked `grad`.
Check finite();
/// A second call gives exactly the same.
Check repeatable();
/// The outputs have these types, in the signature's names: "f32[B]; [B,C]".
Check returns(std::string types);

namespace detail {

Check matches(Function reference, std::optional<Tolerance> tolerance);
/// Throws if the signature is wrong, or if the function or a check does not fit it.
Property given(std::string signature, Function function, const std::vector<Check>& checks);

}  // namespace detail
}  // namespace sf
