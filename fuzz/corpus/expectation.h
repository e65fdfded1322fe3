// Whether a stored case fails as its file says that it will.
#pragma once

#include <string>

#include "fuzz/corpus/case_file.h"
#include "fuzz/corpus/known.h"
#include "fuzz/workers/settings.h"

namespace sf::runner {

/// The failure must come from a full report. A file with no fingerprint expects none.
bool is_expected(const CaseFile& file, const Failure& failure, const Settings& settings);

/// For a known fault that does not expect the failure: why, and the command that makes it do so.
std::string why_unexpected(const CaseFile& file, const Failure& failure, const Settings& settings);

/// Whether its fingerprint is that of a failure of this kind that has no cause, such as a hang.
bool expects_kind(const CaseFile& file, FailureKind kind);

/// Without its place.
KnownFault as_known(const CaseFile& file, const engine::Case& item);

}  // namespace sf::runner
