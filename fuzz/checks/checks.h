// The checks that follow a function under test, such as `finite`. docs/checks.md is the guide.
//
// Start at `Checklist::run` in checklist.cpp, which runs each check of a case on a Subject.
// exact.cpp has the simplest checks, and comparison.h decides what is only rounding.
//
// To add a check:
// 1. Write `void check_NAME(Subject& subject)` in exact.cpp, or in approximate.cpp if it allows for
//    rounding. It calls `fail("NAME", message)` for a wrong result, and sets
//    `subject.evidence.has_compared` once it has looked at something.
// 2. Add its Definition to the list at the end of that file.
//
// It then works as `sf::Check{"NAME"}` in C++ and as `sf.Check("NAME")` in Python. A shorthand such
// as `sf::finite()` is optional: one function in shapefuzz/checks.h, and one in _checks.py
// that __init__.py exports. A check that ships also gets a row in docs/checks.md.
#pragma once

#include <shapefuzz/checks.h>

#include "fuzz/checks/comparison.h"

namespace sf::checks {

using signature::Signature;
using Run = std::function<void(Subject&)>;
using Prepare = std::function<Run(const Signature&, const Check&)>;

struct Definition {
  /// As the user spells it. It is the label of the check's failures too.
  std::string_view name;
  /// Runs once for each property. Throws InputError if the check does not fit the signature.
  Prepare prepare;
  /// It reads `Check::text`.
  bool takes_text = false;
  /// It allows nothing for rounding, and so takes no tolerance. It runs even after another has
  /// failed.
  bool is_exact = false;
  bool needs_outputs = true;
  bool needs_device = false;
  /// It runs a backward pass where an argument is marked `grad`, with a gradient in any layout.
  bool varies_incoming = false;
};

/// For a check that fits every signature.
Prepare always(Run run);
/// For one that needs a parameter for which `fits` holds. `what` describes such a parameter.
Prepare needing(std::string_view what, bool (*fits)(const signature::Parameter&), Run run);

// Every check is in one of these lists, each at the end of its own file.
std::vector<Definition> exact_checks();
std::vector<Definition> comparing_checks();
std::vector<Definition> batch_checks();
std::vector<Definition> permutation_checks();
std::vector<Definition> padding_checks();
std::vector<Definition> gradient_checks();
std::vector<Definition> reference_checks();

/// Throws InputError, with a suggestion.
const Definition& definition_of(std::string_view name);

/// The function, told how to put its arguments together. Throws InputError, which names `who`.
Function fitted(const Signature& signature, Function function, std::string_view who);

/// The checks of one function.
class Checklist {
 public:
  /// Throws InputError if a check does not fit the signature or the function.
  Checklist(const Signature& signature, const Function& function, std::span<const Check> checks);

  /// For a generator's value, whose signature differs from case to case. A check that does not fit
  /// this one is noted as unchecked.
  static void run_those_that_fit(const Signature& signature, const signature::Input& input,
                                 const Function& function, std::span<const Check> checks);

  void run(const signature::Input& input, Incoming incoming) const;
  bool varies_incoming() const;

 private:
  struct Step {
    const Definition* definition;
    std::optional<Tolerance> tolerance;
    Run run;
    /// Unlike that of any other step.
    std::string name;
  };

  void add(const Check& check);
  void run_step(const Step& step, Subject& subject) const;
  void throw_if_later_checks_fail(const Mismatch& first, const Step& failed,
                                  Subject& subject) const;

  const Signature& signature_;
  const Function& function_;
  std::vector<Step> steps_;
};

/// Whether each compares another device with the CPU.
bool all_need_a_device(std::span<const Check> checks);

/// A signature for arguments that a generator made: their names, kinds and dtypes, and `dims`.
Signature signature_of(const std::vector<std::string>& names, const signature::Input& input);

}  // namespace sf::checks
