// The known faults of one property: its corpus cases that are expected to fail.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/engine/expression.h"
#include "fuzz/property/failure.h"

namespace sf::runner {

struct KnownFault {
  std::string file;
  std::string note;
  std::string fingerprint;
  /// The `place_of` its case's failure in this run; 0 if the case did not fail as expected.
  uint64_t place = 0;
  /// Empty if the fault is known only by its case.
  std::string when;
  engine::Case item;
};

class KnownFaults {
 public:
  KnownFaults(std::string property, std::vector<KnownFault> faults);

  const std::vector<KnownFault>& all() const { return faults_; }
  /// Whether one has the failure's fingerprint and place.
  bool any_like(const Failure& failure) const;
  /// The same, of those that have no `when`.
  bool any_like_without_when(const Failure& failure) const;
  /// False for a fault that has no `when`.
  bool when_holds(size_t fault, const engine::Dims& dims) const;
  /// The first whose `when` covers the failure; null if there is none.
  const KnownFault* covering(const Failure& failure, const engine::Dims& dims) const;
  /// For a shrunk failure: the one that is this very case, or else the one that covers it.
  const KnownFault* explaining(const Failure& failure, const engine::Case& item) const;

  /// Equal for failures that need shrinking only once: the same symptom, at a known fault's place
  /// or not, and under the same `when`.
  uint64_t group_of(const Failure& failure, const engine::Dims& dims) const;

 private:
  bool is_like(const KnownFault& fault, const Failure& failure) const;

  std::string property_;
  std::vector<KnownFault> faults_;
  std::vector<std::optional<engine::Expression>> conditions_;
};

}  // namespace sf::runner
