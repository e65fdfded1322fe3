// What a case file expects, and what its outcome therefore means. Every entry point's verdict on a
// kept case comes from here.
#pragma once

#include <array>
#include <string>

#include "fuzz/corpus/case_file.h"
#include "fuzz/corpus/known.h"
#include "fuzz/property/trial.h"

namespace sf::runner {

/// How a search or a replay ended.
enum class Status : uint8_t { pass, fail, known, fixed, stale, skip, error, incomplete };

inline constexpr std::array<std::string_view, 8> status_names = {
    "pass", "fail", "known", "fixed", "stale", "skip", "error", "incomplete"};
inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<size_t>(status));
}
/// Whether it leaves open if the code is right.
inline bool is_undecided(Status status) {
  return status == Status::stale || status == Status::error || status == Status::incomplete;
}
/// The one that a reader must hear of first.
Status more_urgent(Status one, Status other);

/// Why the case no longer makes the input that was saved; empty if it still does.
std::string why_stale(const CaseFile& file, const Shown& shown);
/// Throws InputError unless the file's `when` holds for its own case.
void check_condition(const CaseFile& file, const engine::Dims& dims);

/// The verdict must come from a full report. Throws InputError if the check discarded the case,
/// which then tests nothing, and Skipped if its test skipped it.
Status status_of(const CaseFile& file, const Verdict& verdict);

/// For a known fault whose status is `fail`: why, and how to record the new failure with `command`.
std::string why_unexpected(const CaseFile& file, const Failure& failure,
                           const std::string& command);

/// Whether it expects a hang or a memory fault, each run of which costs a whole limit.
bool expects_slow_failure(const CaseFile& file);

/// Without its place.
KnownFault as_known(const CaseFile& file, const engine::Case& item);

}  // namespace sf::runner
