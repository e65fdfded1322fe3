// What stands behind an sf::Check.
#pragma once

#include <functional>
#include <string>

#include <shapefuzz/checks.h>

#include "fuzz/checks/subject.h"

namespace sf::checks {

using Run = std::function<void(Subject&)>;

struct Definition {
  /// As the user spells it. It is the label of the check's failures too.
  std::string name;
  /// Throws InputError if the check does not fit the signature.
  std::function<Run(const signature::Signature&)> prepare;
  bool needs_outputs = true;
  bool needs_device = false;
  /// It runs a backward pass where an argument is marked `grad`, with a gradient in any layout.
  bool varies_incoming = false;
  /// It allows nothing for rounding.
  bool is_exact = false;
};

inline Check make_check(Definition definition) {
  return {std::make_shared<const Definition>(std::move(definition))};
}

/// The `prepare` of a check that fits every signature.
inline auto always(Run run) {
  return [run = std::move(run)](const signature::Signature&) { return run; };
}

/// Throws InputError, which names `who`.
void require_fit(const signature::Signature& signature, const Function& function,
                 std::string_view who);

}  // namespace sf::checks
