// Joins a signature, a function and its checks into a property.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include <shapefuzz/device.h>

#include "fuzz/checks/checks.h"
#include "fuzz/engine/drawer.h"
#include "fuzz/property/failure.h"
#include "fuzz/property/unchecked.h"

namespace sf {
namespace checks {
namespace {

using detail::ArgumentKind;

std::string_view noun_for(ArgumentKind kind) {
  constexpr std::array nouns = {"a tensor", "a list of tensors", "an int", "a float", "a bool"};
  return nouns.at(static_cast<size_t>(kind));
}

struct Step {
  const Definition* definition;
  std::optional<Tolerance> tolerance;
  Run run;
  /// Unlike that of any other step.
  std::string name;
};

struct Plan {
  Signature signature;
  Function function;
  std::vector<Step> steps;
  bool varies_incoming = false;
};

/// In the order of Incoming.
constexpr std::array<std::string_view, 5> incoming_names = {"contiguous", "expanded", "transposed",
                                                            "sliced", "expanded_rows"};

class SignatureTrial final : public detail::Trial {
 public:
  SignatureTrial(const Plan& plan, Source& source)
      : plan_(plan), input_(draw(plan.signature, source)) {
    if (plan.varies_incoming) {
      incoming_ = static_cast<Incoming>(source.choice("incoming.layout", incoming_names));
      source.note("incoming_contiguous", incoming_ == Incoming::contiguous ? 1 : 0);
    }
  }

  void run() const override {
    if (plan_.steps.empty())
      plan_.function.call({.arguments = input_.arguments, .wants_outputs = false});
    Subject subject = new_subject();
    for (const Step& step : plan_.steps) {
      subject.evidence = {};
      try {
        run_step(step, subject);
      } catch (const Mismatch& mismatch) {
        throw_if_later_checks_fail(mismatch, step, subject);
        throw;
      }
      // On the CPU, there is no other device to compare with.
      const bool is_left_out = step.definition->needs_device && device_name() == "cpu";
      if (const std::string_view why = subject.evidence.why_unchecked();
          !why.empty() && !is_left_out)
        runner::note_unchecked(step.name, why);
    }
  }

  void show(Description& description) const override {
    describe(plan_.signature, input_, description);
    if (incoming_ != Incoming::contiguous) {
      description.text("incoming gradient",
                       std::string(incoming_names.at(static_cast<size_t>(incoming_))));
    }
  }

 private:
  Subject new_subject() const { return {plan_.signature, input_, plan_.function, incoming_}; }

  /// Otherwise a known mismatch would hide, say, a NaN that `finite` is there to find.
  void throw_if_later_checks_fail(const Mismatch& first, const Step& failed,
                                  Subject& subject) const {
    // The function itself may have failed the case.
    if (!subject.has_returned()) return;
    runner::MismatchAmongOthers all{first};
    for (const Step& step : std::span(&failed + 1, std::to_address(plan_.steps.end()))) {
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

  void run_step(const Step& step, Subject& subject) const {
    if (step.definition->is_exact) return step.run(subject);
    allowing_tf32(
        [&](DType precision) {
          subject.rules = {.tolerance = step.tolerance, .precision = precision};
          step.run(subject);
        },
        [&] {
          Subject precise = new_subject();
          precise.rules.tolerance = step.tolerance;
          step.run(precise);
        });
  }

  const Plan& plan_;
  signature::Input input_;
  Incoming incoming_ = Incoming::contiguous;
};

Run prepared(const Definition& definition, const Check& check, const Plan& plan) {
  try {
    if (!check.text.empty() && !definition.takes_text) throw runner::InputError("it takes no text");
    if (check.tolerance && definition.is_exact)
      throw runner::InputError("it is exact, and takes no tolerance");
    if (definition.needs_outputs && !plan.function.returns_values) {
      throw runner::InputError("it needs a function that returns tensors or numbers");
    }
    return definition.prepare(plan.signature, check);
  } catch (const runner::InputError& error) {
    throw runner::InputError(fmt::format("{}: {}", check.name, error.what()));
  }
}

}  // namespace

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
  static const std::array lists = {exact_checks(), comparing_checks(), batch_checks(),
                                   gradient_checks(), reference_checks()};
  std::vector<std::string> names;
  for (const Definition& definition : std::views::join(lists)) {
    if (definition.name == name) return definition;
    names.emplace_back(definition.name);
  }
  throw runner::InputError(fmt::format("no check \"{}\"; {}", name, engine::suggest(name, names)));
}

void require_fit(const Signature& signature, const Function& function, std::string_view who) {
  if (!function.parameters) return;
  const std::vector<ArgumentKind>& taken = *function.parameters;
  const std::vector<signature::Parameter>& given = signature.parameters;
  for (size_t index = 0; index < given.size(); ++index) {
    const signature::Parameter& parameter = given[index];
    if (index >= taken.size()) {
      throw signature::SignatureError(
          signature.text, parameter.place,
          fmt::format("{} has no parameter for {}: it takes {}, and the signature has {}", who,
                      parameter.name, taken.size(), given.size()));
    }
    const bool widens =
        parameter.kind == ArgumentKind::integer && taken[index] == ArgumentKind::real;
    if (parameter.kind == taken[index] || widens) continue;
    throw signature::SignatureError(
        signature.text, parameter.place,
        fmt::format("{} is {}, but parameter {} of {} takes {}", parameter.name,
                    noun_for(parameter.kind), index + 1, who, noun_for(taken[index])));
  }
  if (taken.size() > given.size()) {
    throw signature::SignatureError(
        signature.text, signature.text.size(),
        fmt::format("the signature has no argument for parameter {} of {}, which takes {}",
                    given.size() + 1, who, noun_for(taken[given.size()])));
  }
}

}  // namespace checks

Property detail::given(std::string signature, Function function, const std::vector<Check>& checks) {
  auto plan = std::make_shared<checks::Plan>();
  plan->signature = signature::parse(std::move(signature));
  plan->function = std::move(function);
  checks::require_fit(plan->signature, plan->function, "the function");
  const bool has_gradients =
      std::ranges::any_of(plan->signature.parameters, &signature::Parameter::requires_grad);
  for (const Check& check : checks) {
    const checks::Definition& definition = checks::definition_of(check.name);
    std::string name = check.name;
    if (std::ranges::count(plan->steps, name, &checks::Step::name) > 0)
      name += fmt::format(" (check {})", plan->steps.size() + 1);
    plan->steps.push_back(
        {&definition, check.tolerance, checks::prepared(definition, check, *plan), name});
    plan->varies_incoming |= has_gradients && definition.varies_incoming;
  }
  const auto needs_device = [](const checks::Step& step) { return step.definition->needs_device; };
  return {.generate =
              [plan](Source& source) {
                return std::make_unique<checks::SignatureTrial>(*plan, source);
              },
          .needs_device = !checks.empty() && std::ranges::all_of(plan->steps, needs_device)};
}

}  // namespace sf
