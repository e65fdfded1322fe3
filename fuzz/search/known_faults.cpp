// Runs the corpus's known faults, to learn where each fails in this build.
#include <algorithm>

#include "fuzz/corpus/expectation.h"
#include "fuzz/corpus/place.h"
#include "fuzz/engine/large/large.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/search/kept_cases.h"

namespace sf::runner {
namespace {

/// Nothing if the case passes, or fails in another way.
std::optional<Failure> expected_failure(CaseRunner& cases, const CaseFile& file,
                                        const engine::Case& item) {
  // A slow failure has no place, and a run would cost a whole limit.
  if (file.fingerprint.empty() || expects_slow_failure(file)) return std::nullopt;
  constexpr int tries_for_a_flaky_fault = 8;
  for (int tries = 0; tries < tries_for_a_flaky_fault; ++tries) {
    const Verdict verdict = cases.run_in_full(item.tree);
    if (is_very_large(item.tree) && verdict.outcome != Outcome::fail) break;
    if (verdict.outcome != Outcome::fail) continue;
    // What the failure left in the process must not be blamed on another case.
    cases.stop_worker();
    if (status_of(file, verdict) != Status::known) break;
    return verdict.failure;
  }
  return std::nullopt;
}

KnownFault own_fault(CaseRunner& cases, const CaseFile& file) {
  KnownFault fault = as_known(file, build_stored(cases, file).item);
  if (const auto failure = expected_failure(cases, file, fault.item)) {
    fault.place = place_of(*failure);
  }
  return fault;
}

/// An exception is reported under one property of a contract, so one file must cover it under all.
std::optional<KnownFault> shared_fault(CaseRunner& cases, const CaseFile& file) {
  try {
    CaseRunner owner(cases.pool(), file.property);
    const engine::Case item = build_stored(owner, file).item;
    const std::optional<Failure> failure = expected_failure(owner, file, item);
    if (!failure || !is_the_targets_own(*failure)) return std::nullopt;
    KnownFault fault = as_known(file, cases.build({.tree = item.tree}).built.value_or(item));
    fault.fingerprint = fingerprint(cases.property(), *failure);
    fault.place = place_of(*failure);
    return fault;
  } catch (const InputError&) {
    // The search of its own property says what is wrong with the file, or with the generator.
    return std::nullopt;
  } catch (const GeneratorError&) {
    return std::nullopt;
  }
}

}  // namespace

KnownFaults known_faults(CaseRunner& cases, const Corpus& corpus) {
  const Properties properties = cases.pool().properties();
  std::vector<KnownFault> faults;
  std::vector<KnownFault> shared;
  for (const CaseFile& file : corpus) {
    const bool is_own = file.property == cases.property();
    if (!file.expects_failure ||
        !(is_own || share_a_contract(properties, file.property, cases.property())) ||
        !unmet_requirement(file, properties, cases.settings()).empty()) {
      continue;
    }
    try {
      if (is_own) {
        faults.push_back(own_fault(cases, file));
      } else if (std::optional<KnownFault> fault = shared_fault(cases, file)) {
        shared.push_back(std::move(*fault));
      }
    } catch (const Skipped&) {
      // It is too large to build here, so no search will meet it. Its replay says so.
      continue;
    }
  }
  std::ranges::move(shared, std::back_inserter(faults));
  return {cases.property(), std::move(faults)};
}

}  // namespace sf::runner
