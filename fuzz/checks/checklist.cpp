// Runs a function's checks on one case.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include <shapefuzz/device.h>

#include "fuzz/checks/checks.h"
#include "fuzz/engine/drawer.h"
#include "fuzz/property/failure.h"
#include "fuzz/property/unchecked.h"

namespace sf::checks {

Prepare always(Run run) {
  return [run = std::move(run)](const Signature&, const Check&) { return run; };
}

Prepare needing(std::string_view what, bool (*fits)(const signature::Parameter&), Run run) {
  return [=, run = std::move(run)](const Signature& signature, const Check&) {
    if (std::ranges::any_of(signature.parameters, fits)) return run;
    throw runner::InputError(fmt::format("it needs {}", what));
  };
}

const Definition& definition_of(std::string_view name) {
  static const std::array lists = {exact_checks(),       comparing_checks(), batch_checks(),
                                   permutation_checks(), padding_checks(),   gradient_checks(),
                                   reference_checks()};
  std::vector<std::string> names;
  for (const Definition& definition : std::views::join(lists)) {
    if (definition.name == name) return definition;
    names.emplace_back(definition.name);
  }
  throw runner::InputError(fmt::format("no check \"{}\"; {}", name, engine::suggest(name, names)));
}

bool all_need_a_device(std::span<const Check> checks) {
  return !checks.empty() && std::ranges::all_of(checks, [](const Check& check) {
    return definition_of(check.name).needs_device;
  });
}

Checklist::Checklist(const Signature& signature, const Function& function,
                     std::span<const Check> checks)
    : signature_(signature), function_(function) {
  for (const Check& check : checks) {
    definition_of(check.name);
    try {
      add(check);
    } catch (const runner::InputError& error) {
      throw runner::InputError(fmt::format("{}: {}", check.name, error.what()));
    }
  }
}

void Checklist::run_those_that_fit(const Signature& signature, const signature::Input& input,
                                   const Function& function, std::span<const Check> checks) {
  Checklist list(signature, function, {});
  for (const Check& check : checks) {
    try {
      list.add(check);
    } catch (const runner::InputError& error) {
      const std::string_view cause = error.what();
      runner::note_unchecked(check.name, cause.substr(0, cause.find('\n')));
    }
  }
  list.run(input, Incoming::contiguous);
}

void Checklist::add(const Check& check) {
  const Definition& definition = definition_of(check.name);
  if (!check.text.empty() && !definition.takes_text) throw runner::InputError("it takes no text");
  if (check.tolerance && definition.is_exact)
    throw runner::InputError("it is exact, and takes no tolerance");
  if (definition.needs_outputs && !function_.returns_values)
    throw runner::InputError("it needs a function that returns tensors or numbers");
  std::string name = check.name;
  if (std::ranges::count(steps_, name, &Step::name) > 0)
    name += fmt::format(" (check {})", steps_.size() + 1);
  steps_.push_back({&definition, check.tolerance, definition.prepare(signature_, check), name});
}

bool Checklist::varies_incoming() const {
  return std::ranges::any_of(signature_.parameters, &signature::Parameter::requires_grad) &&
         std::ranges::any_of(steps_,
                             [](const Step& step) { return step.definition->varies_incoming; });
}

void Checklist::run(const signature::Input& input, Incoming incoming) const {
  if (steps_.empty()) function_.call({.arguments = input.arguments, .wants_outputs = false});
  Subject subject(signature_, input, function_, incoming);
  for (const Step& step : steps_) {
    subject.evidence = {};
    try {
      run_step(step, subject);
    } catch (const Mismatch& mismatch) {
      throw_if_later_checks_fail(mismatch, step, subject);
      throw;
    }
    // On the CPU, there is no other device to compare with.
    const bool is_left_out = step.definition->needs_device && device_name() == "cpu";
    if (const std::string_view why = subject.evidence.why_unchecked(); !why.empty() && !is_left_out)
      runner::note_unchecked(step.name, why);
  }
}

// Otherwise a known mismatch would hide, say, a NaN that `finite` is there to find.
void Checklist::throw_if_later_checks_fail(const Mismatch& first, const Step& failed,
                                           Subject& subject) const {
  // The function itself may have failed the case.
  if (!subject.has_returned()) return;
  runner::MismatchAmongOthers all{first};
  for (const Step& step : std::span(&failed + 1, std::to_address(steps_.end()))) {
    try {
      if (step.definition->is_exact) step.run(subject);
    } catch (const Mismatch& other) {
      all.message += fmt::format("; also {}: {}", other.label, other.message);
      all.other_labels += " and " + other.label;
    } catch (const engine::Discard&) {
      break;
    }
  }
  if (!all.other_labels.empty()) throw std::move(all);
}

void Checklist::run_step(const Step& step, Subject& subject) const {
  if (step.definition->is_exact) return step.run(subject);
  allowing_tf32(
      [&](DType precision) {
        subject.rules = {.tolerance = step.tolerance, .precision = precision};
        step.run(subject);
      },
      [&] {
        Subject precise(signature_, subject.input(), function_, subject.incoming());
        precise.rules.tolerance = step.tolerance;
        step.run(precise);
      });
}

}  // namespace sf::checks
