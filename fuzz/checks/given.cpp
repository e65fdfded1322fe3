// Joins a signature or a generator, a function and its checks into a property.
#include <array>

#include "fuzz/checks/checks.h"
#include "fuzz/checks/constraints.h"

namespace sf {
namespace checks {
namespace {

struct Plan {
  Plan(std::string text, Function given, std::span<const Check> checks)
      : signature(signature::parse(std::move(text))),
        function(fitted(signature, std::move(given), "the function")),
        checklist(signature, function, checks) {}

  Signature signature;
  Function function;
  Checklist checklist;
};

/// In the order of Incoming.
constexpr std::array<std::string_view, 5> incoming_names = {"contiguous", "expanded", "transposed",
                                                            "sliced", "expanded_rows"};

class SignatureTrial final : public detail::Trial {
 public:
  SignatureTrial(const Plan& plan, Source& source)
      : plan_(plan), input_(draw(plan.signature, source)) {
    if (plan.checklist.varies_incoming()) {
      incoming_ = static_cast<Incoming>(source.choice("incoming.layout", incoming_names));
      source.note("incoming_contiguous", incoming_ == Incoming::contiguous ? 1 : 0);
    }
  }

  const Signature& signature() const { return plan_.signature; }
  const engine::Dims& dims() const { return input_.dims; }

  void run() const override { plan_.checklist.run(input_, incoming_); }

  void show(Description& description) const override {
    describe(plan_.signature, input_, description);
    if (incoming_ != Incoming::contiguous) {
      description.text("incoming gradient",
                       std::string(incoming_names.at(static_cast<size_t>(incoming_))));
    }
  }

 private:
  const Plan& plan_;
  signature::Input input_;
  Incoming incoming_ = Incoming::contiguous;
};

class GeneratedTrial final : public detail::Trial {
 public:
  GeneratedTrial(Arguments arguments, const Function& function, std::span<const Check> checks)
      : input_{.arguments = std::move(arguments)}, function_(function), checks_(checks) {
    std::vector<std::string> names;
    while (names.size() < input_.arguments.size())
      names.push_back("input" + std::to_string(names.size()));
    signature_ = signature_of(names, input_);
  }

  void run() const override {
    Checklist::run_those_that_fit(signature_, input_, fitted(signature_, function_, "the function"),
                                  checks_);
  }
  void show(Description& description) const override { describe(signature_, input_, description); }

 private:
  signature::Input input_;
  Signature signature_;
  const Function& function_;
  std::span<const Check> checks_;
};

}  // namespace

std::optional<std::vector<std::string>> constraints_of(const detail::Trial& trial) {
  const auto* drawn = dynamic_cast<const SignatureTrial*>(&trial);
  if (drawn == nullptr) return std::nullopt;
  return constraints_of(drawn->signature(), drawn->dims());
}

std::vector<std::string> constraints_of(const Signature& signature, const engine::Dims& dims) {
  std::vector<std::string> texts;
  for (const signature::Formula& constraint : signature.constraints) {
    // A ragged size is no dim.
    if (constraint.expression.holds(dims)) texts.push_back(constraint.expression.text());
  }
  return texts;
}

Signature signature_of(const std::vector<std::string>& names, const signature::Input& input) {
  using detail::Form;
  Signature signature;
  for (size_t leaf = 0; leaf < names.size(); ++leaf) {
    const Argument& argument = input.arguments[leaf];
    signature.parameters.push_back({.name = names[leaf],
                                    .path = names[leaf],
                                    .kind = argument.kind,
                                    .requires_grad = argument.requires_grad});
    for (const Operand& operand : argument.operands)
      signature.parameters.back().type.dtypes.push_back(
          {operand.array.dtype(), operand.is_complex});
    Form form{.leaf = leaf, .key = names[leaf]};
    if (argument.kind == detail::ArgumentKind::list)
      form = {Form::Kind::list, leaf, names[leaf], {form}};
    signature.arguments.push_back({std::move(form)});
  }
  for (const auto& [name, value] : input.dims)
    signature.variables.push_back({.name = name, .range = {value, value}});
  return signature;
}

}  // namespace checks

Property detail::given(std::string signature, Function function, const std::vector<Check>& checks) {
  const auto plan =
      std::make_shared<checks::Plan>(std::move(signature), std::move(function), checks);
  return {.generate =
              [plan](Source& source) {
                return std::make_unique<checks::SignatureTrial>(*plan, source);
              },
          .needs_device = checks::all_need_a_device(checks)};
}

Property detail::given(std::function<Arguments(Source&)> generate, Function function,
                       const std::vector<Check>& checks) {
  const auto shared =
      std::make_shared<std::pair<Function, std::vector<Check>>>(std::move(function), checks);
  return {.generate =
              [shared, generate = std::move(generate)](Source& source) {
                source.reach_bounds();
                return std::make_unique<checks::GeneratedTrial>(generate(source), shared->first,
                                                                shared->second);
              },
          .needs_device = checks::all_need_a_device(checks)};
}

}  // namespace sf
