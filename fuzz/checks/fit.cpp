// Whether the parameters of a C++ function can take a signature's arguments.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fuzz/checks/checks.h"

namespace sf::checks {
namespace {

using detail::ArgumentKind;
using detail::Form;
using detail::ParameterType;
using Taken = ParameterType::Kind;

std::string noun_for(const ParameterType& type) {
  constexpr std::array nouns = {"a tensor",        "an int", "a float", "a bool", "a string",
                                "a std::optional", "a list", "a map",   "a tuple"};
  if (type.kind == Taken::vector && type.children[0].kind == Taken::tensor)
    return "a list of tensors";
  if (type.kind == Taken::tuple) return fmt::format("a tuple of {}", type.children.size());
  return nouns.at(static_cast<size_t>(type.kind));
}

/// Each finds the first part of an argument that a type cannot take, as words for both.
class Fit {
 public:
  using Misfit = std::optional<std::pair<std::string, std::string>>;

  explicit Fit(const Signature& signature) : signature_(signature) {}

  Misfit of(const Form& form, const ParameterType& type, const std::string& path) const {
    const auto misfit = [&](std::string_view noun) {
      return Misfit({fmt::format("{} is {}", path, noun), noun_for(type)});
    };
    if (form.kind == Form::Kind::leaf) {
      const auto noun = leaf_misfit(signature_.parameters[form.leaf], type);
      return noun ? misfit(*noun) : std::nullopt;
    }
    if (type.kind == Taken::optional)
      return of(form.kind == Form::Kind::optional ? form.children[0] : form, type.children[0],
                path);
    if (form.kind == Form::Kind::optional) return misfit("optional");
    const bool is_dict = form.kind == Form::Kind::dict;
    if (form.kind == Form::Kind::list) {
      if (type.kind == Taken::vector) return of(form.children[0], type.children[0], path + "[0]");
      return misfit(signature_.parameters[form.leaf].holds_tensors() ? "a list of tensors"
                                                                     : "a list");
    }
    const bool is_like_tuple =
        type.kind == Taken::tuple && type.children.size() == form.children.size();
    if (!is_like_tuple && type.kind != (is_dict ? Taken::map : Taken::vector))
      return misfit(fmt::format("a {} of {}", is_dict ? "dict" : "tuple", form.children.size()));
    for (size_t child = 0; child < form.children.size(); ++child) {
      if (Misfit found = of(form.children[child], type.children[is_like_tuple ? child : 0],
                            path + signature::step_to(form, child)))
        return found;
    }
    return std::nullopt;
  }

 private:
  static std::optional<std::string> leaf_misfit(const signature::Parameter& parameter,
                                                const ParameterType& type) {
    const Taken taken = (type.kind == Taken::optional ? type.children[0] : type).kind;
    const auto fits = [&](Taken given) {
      return given == taken || (given == Taken::integer && taken == Taken::real) ||
             (given == Taken::optional && type.kind == Taken::optional);
    };
    // In the order of Constant, and of ArgumentKind.
    constexpr std::array constants = {Taken::optional, Taken::boolean, Taken::integer, Taken::real,
                                      Taken::text};
    constexpr std::array kinds = {Taken::tensor, Taken::vector, Taken::integer, Taken::real,
                                  Taken::boolean};
    for (const detail::Constant& option : parameter.options) {
      const Taken given = constants.at(option.index());
      if (!fits(given)) return given == Taken::optional ? "None" : noun_for({given});
    }
    if (!parameter.options.empty()) return std::nullopt;
    const Taken given = kinds.at(static_cast<size_t>(
        parameter.kind == ArgumentKind::list ? parameter.element : parameter.kind));
    return fits(given) ? std::nullopt : std::optional(noun_for({given}));
  }

  const Signature& signature_;
};

std::vector<signature::NamedArgument> arguments_for(const Signature& signature, size_t parameters) {
  std::vector<signature::NamedArgument> given = signature.arguments;
  std::erase_if(given, [](const auto& argument) { return !argument.is_passed; });
  if (given.size() > parameters)
    std::erase_if(given, [](const auto& argument) { return argument.is_dispensable; });
  return given;
}

}  // namespace

Function fitted(const Signature& signature, Function function, std::string_view who) {
  if (!function.parameters) return function;
  const std::vector<ParameterType>& taken = *function.parameters;
  const std::vector<signature::NamedArgument> given = arguments_for(signature, taken.size());
  const auto refuse = [&](size_t place, const std::string& cause) {
    throw signature::SignatureError(signature.text, place, cause);
  };
  std::vector<Form> forms;
  for (const signature::NamedArgument& argument : given) {
    const size_t index = forms.size();
    const Form& form = forms.emplace_back(argument.form);
    if (index >= taken.size()) {
      refuse(argument.place,
             fmt::format("{} has no parameter for {}: it takes {}, and the signature has {}", who,
                         form.key, taken.size(), given.size()));
    }
    if (const Fit::Misfit misfit = Fit(signature).of(form, taken[index], form.key)) {
      refuse(argument.place, fmt::format("{}, but parameter {} of {} takes {}", misfit->first,
                                         index + 1, who, misfit->second));
    }
  }
  if (taken.size() > given.size()) {
    refuse(signature.text.size(),
           fmt::format("the signature has no argument for parameter {} of {}, which takes {}",
                       given.size() + 1, who, noun_for(taken[given.size()])));
  }
  function.call = [call = std::move(function.call), forms](const detail::Call& one) {
    return call({one.arguments, one.wants_outputs, one.incoming, forms});
  };
  return function;
}

}  // namespace sf::checks
