// How a case failed, and when two failures are the same.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <shapefuzz/expect.h>

namespace sf::runner {

enum class FailureKind : uint8_t { mismatch, exception, crash, timeout, memory, sanitizer };
inline constexpr std::array<std::string_view, 6> failure_kind_names = {
    "mismatch", "exception", "crash", "timeout", "memory", "sanitizer"};
inline std::string_view name_of(FailureKind kind) {
  return failure_kind_names.at(static_cast<size_t>(kind));
}

struct Failure {
  FailureKind kind = FailureKind::mismatch;
  /// The check's label, the exception's class, the signal's name or the sanitizer's error.
  std::string cause;
  std::string message;
  /// The end of what the worker printed.
  std::string output;
  /// For Python: the frames of the user's code, one a line, from the innermost outwards.
  std::string trace;
  /// If not 0, a hash of the statement that raised, which tells more than its message does.
  uint64_t site = 0;
  /// If not 0, a hash of the call that raised or crashed. One call can fail with many messages.
  uint64_t call_site = 0;
  /// For an assertion in C++: "FILE:LINE".
  std::string source_line;
  /// For a check's failure: " and finite" for each later check that the case fails too.
  std::string other_labels;
  /// For a history: how many calls follow the one that failed. See history.h.
  int64_t unreached_calls = 0;

  /// Whether each such failure costs a whole limit of time or memory.
  bool is_slow() const { return kind == FailureKind::timeout || kind == FailureKind::memory; }
};

/// What an assertion without a label throws, since only its line tells it from the others.
struct MismatchAtLine : Mismatch {
  std::string source_line;
};

/// A check's failure in a case that fails later checks too. It is not the same as that failure
/// alone.
struct MismatchAmongOthers : Mismatch {
  std::string other_labels;
};

/// The `call_site` of an error on a device, which surfaces at whatever call comes later.
inline constexpr uint64_t any_call_site = 1;

/// Longer ones are cut, so that they fit the memory that workers share.
inline constexpr size_t max_cause_size = 256;
inline constexpr size_t max_message_size = 2048;

/// Stored in case files, so it holds no size, message, address or path.
std::string fingerprint(std::string_view property, const Failure& failure);

/// The message with its numbers, bracketed shapes, printed tensors and dtype names blanked.
std::string blanked(std::string_view message);

/// Equal for the failures of one property that a shrink may move between. Finer than the
/// fingerprint: it also tells assertions apart, and exceptions by their blanked message.
uint64_t symptom_of(const Failure& failure);

/// "v1-" and 16 hexadecimal digits: the form of fingerprints and digests.
std::string versioned_hash(uint64_t hash);

}  // namespace sf::runner
