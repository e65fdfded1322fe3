// How a case failed, and when two failures are the same.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sf::runner {

enum class FailureKind : uint8_t { mismatch, exception, crash, timeout, memory, sanitizer };
std::string_view name_of(FailureKind kind);

struct Failure {
  FailureKind kind = FailureKind::mismatch;
  /// The check's label, the exception's class, the signal's name or the sanitizer's error.
  std::string cause;
  std::string message;
  /// The end of what a worker printed before it died.
  std::string output;
};

/// Stored in case files, so it holds no size, message, address or path.
std::string fingerprint(std::string_view property, const Failure& failure);

/// The message with its numbers, bracketed shapes and dtype names blanked.
std::string blanked(std::string_view message);

/// Equal for the failures of one property that a shrink may move between. Finer than the
/// fingerprint: it also tells exceptions apart by their blanked message.
uint64_t symptom_of(const Failure& failure);

/// "v1-" and 16 hexadecimal digits: the form of fingerprints and digests.
std::string versioned_hash(uint64_t hash);

}  // namespace sf::runner
