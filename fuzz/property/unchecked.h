// What a case left unchecked. A search that checked next to nothing has not passed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sf::runner {

inline constexpr size_t max_unchecked_size = 512;

/// In the running case, `check` had nothing to compare, because `cause`.
void note_unchecked(std::string_view check, std::string_view cause);
/// The same, for a cause that the user is warned of even if other cases were checked.
void note_gap(std::string_view check, std::string_view cause);
/// The user is warned that `what`, if that is so in every case.
void note_oddity(std::string_view what);
/// Discards the running case, and ends its search: the property cannot be judged as it is written.
[[noreturn]] void refuse_property(std::string_view reason);
/// Discards the running case because its test skips itself, as `pytest.skip` does.
[[noreturn]] void skip_case(std::string_view reason);
/// The same, for a caller that discards it by itself.
void note_skip(std::string_view reason);
/// The notes of a case that was skipped.
std::string notes_of_skip(std::string_view reason);

/// The notes since the last call, one on each line.
std::string take_unchecked();
/// The reason, if the notes are those of `refuse_property`.
std::optional<std::string> refusal_in(std::string_view notes);

/// The same for `skip_case`.
std::optional<std::string> skip_in(std::string_view notes);
/// The checks that had nothing to compare, such as "matches and finite".
std::string idle_checks_in(std::string_view notes);

/// Adds up the notes of a search's cases.
class UncheckedCounts {
 public:
  /// Throws GeneratorError if the case refused its property.
  void add(bool was_accepted, std::string_view notes);

  /// Why the cases so far make no pass. Empty if they do.
  std::string shortfall(int64_t accepted, int64_t discarded) const;

  /// One for each cause that `note_gap` was given, and for the oddities of all cases.
  std::vector<std::string> warnings() const;

  /// Why the test last skipped a case; empty if it never did.
  const std::string& skip_reason() const { return skip_reason_; }

 private:
  std::string skip_reason_;
  int64_t cases_ = 0;
  /// The cases with each cause, for each check.
  std::map<std::string, std::map<std::string, int64_t>> causes_;
};

}  // namespace sf::runner
