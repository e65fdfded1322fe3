// What a property is, and how one case of it runs in this process. Start reading here:
// `generator_of` draws a case, `judge` runs its check and says how that went, and `show` describes
// its input. failure.h says when two failures are the same, registry.h finds properties by id, and
// backend.h is all that the runner knows of a tensor library.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

#include "fuzz/engine/build.h"
#include "fuzz/explain/operators.h"
#include "fuzz/property/failure.h"

namespace sf::runner {

enum class Outcome : uint8_t { pass, discard, fail };

struct Verdict {
  Outcome outcome = Outcome::pass;
  Failure failure;
  /// Memory or the device may be corrupt, so no other case should run in this process.
  bool spoils_worker = false;
  /// Empty unless that was asked for.
  explain::OperatorSummary operators;
  /// See unchecked.h.
  std::string unchecked;
};

/// The property's generator, which leaves what it makes in `trial`.
engine::Generator generator_of(const Property& property, std::unique_ptr<detail::Trial>& trial);

/// Runs the check, and then frees the input, which is when its guard bytes are read.
Verdict judge(std::unique_ptr<detail::Trial> trial);

/// What the supervisor watches to tell a hang; null outside a worker's check.
inline std::atomic<uint64_t>* heartbeat = nullptr;
/// A check that calls the function many times gives each call the whole timeout.
inline void restart_timeout() {
  if (heartbeat != nullptr) ++*heartbeat;
}

/// While set, in the same worker, the case's time stands still, as when a kernel is being compiled.
inline std::atomic<bool>* is_untimed = nullptr;

/// Whether a sanitizer should print its whole report for the running case, and Python keep its
/// traceback. Both are slow, so a worker asks for them only as it confirms a finding.
bool wants_full_report();
void set_full_report(bool wanted);

/// One line of a finding.
struct Row {
  std::string name;
  /// Such as "f32[B=1, L=2]"; empty in a row of text.
  std::string type;
  /// It may have several lines.
  std::string text;
};
using Rows = std::vector<Row>;

/// A case's input as text.
struct Shown {
  Rows rows;
  Picture picture;
  std::string digest;
};

/// A case's input as data.
using Inputs = std::vector<detail::InputRow>;

Shown show(const detail::Trial& trial, const engine::Node& tree);

}  // namespace sf::runner
