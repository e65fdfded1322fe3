// Joins a signature, a function and its checks into a property.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "fuzz/checks/definition.h"

namespace sf {
namespace checks {
namespace {

using detail::ArgumentKind;

std::string_view noun_for(ArgumentKind kind) {
  constexpr std::array nouns = {"a tensor", "a list of tensors", "an int", "a float", "a bool"};
  return nouns.at(static_cast<size_t>(kind));
}

struct Plan {
  signature::Signature signature;
  Function function;
  std::vector<Run> runs;
};

class SignatureTrial final : public detail::Trial {
 public:
  SignatureTrial(const Plan& plan, Source& source)
      : plan_(plan), input_(draw(plan.signature, source)) {}

  void run() const override {
    if (plan_.runs.empty())
      plan_.function.call({.arguments = input_.arguments, .wants_outputs = false});
    Subject subject(plan_.signature, input_, plan_.function);
    for (const Run& run : plan_.runs) run(subject);
  }
  void show(Description& description) const override {
    describe(plan_.signature, input_, description);
  }

 private:
  const Plan& plan_;
  signature::Input input_;
};

Run prepared(const Definition& check, const Plan& plan) {
  try {
    if (check.needs_outputs && !plan.function.returns_values) {
      throw runner::InputError("it needs a function that returns tensors or numbers");
    }
    return check.prepare(plan.signature);
  } catch (const runner::InputError& error) {
    throw runner::InputError(fmt::format("{}: {}", check.name, error.what()));
  }
}

}  // namespace

void require_fit(const signature::Signature& signature, const Function& function,
                 std::string_view who) {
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
  for (const Check& check : checks)
    plan->runs.push_back(checks::prepared(*check.definition, *plan));
  const auto needs_device = [](const Check& check) { return check.definition->needs_device; };
  return {.generate =
              [plan](Source& source) {
                return std::make_unique<checks::SignatureTrial>(*plan, source);
              },
          .needs_device = !checks.empty() && std::ranges::all_of(checks, needs_device)};
}

}  // namespace sf
