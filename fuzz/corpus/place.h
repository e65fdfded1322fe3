// Where a failure happened. A known fault covers only the failures at its own place.
#pragma once

#include <cstdint>
#include <string>

#include "fuzz/property/failure.h"

namespace sf::runner {

/// Tells apart the failures of one fingerprint, within one run. 0 where the fingerprint says all
/// that is known, as for a labelled check or a hang.
uint64_t place_of(const Failure& failure);

/// Whether it is an exception, or a crash at a known place. Every property of a contract calls
/// the target, and so meets it.
bool is_the_targets_own(const Failure& failure);

/// The place as a case file holds it: the text of the statement that failed, which stays the same
/// when lines move. Empty if there is none. The failure must come from a full report.
std::string statement_of(const Failure& failure);

/// Whether the failure is at a stored statement. True if either side cannot say.
bool is_at_statement(const Failure& failure, const std::string& statement);

}  // namespace sf::runner
