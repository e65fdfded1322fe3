// The names and defaults of the update rules and their options.
#include <fmt/format.h>

#include <array>

#include "properties/optimizer/program.h"

namespace sf::optimization {
namespace {

struct Field {
  std::string_view name;
  double Options::* number = nullptr;
  bool Options::* flag = nullptr;
};

const Field& field_of(Option option) {
  static constexpr std::array<Field, 14> fields = {{
      {"lr", &Options::lr},
      {"weight_decay", &Options::weight_decay},
      {"momentum", &Options::momentum},
      {"dampening", &Options::dampening},
      {"nesterov", nullptr, &Options::nesterov},
      {"beta1", &Options::beta1},
      {"beta2", &Options::beta2},
      {"eps", &Options::eps},
      {"amsgrad", nullptr, &Options::amsgrad},
      {"alpha", &Options::alpha},
      {"centered", nullptr, &Options::centered},
      {"lr_decay", &Options::lr_decay},
      {"initial_accumulator_value", &Options::initial_accumulator_value},
      {"maximize", nullptr, &Options::maximize},
  }};
  return fields.at(static_cast<size_t>(option));
}

}  // namespace

double Options::get(Option option) const {
  const Field& field = field_of(option);
  return is_switch(option) ? static_cast<double>(this->*field.flag) : this->*field.number;
}

Options Options::with(const Settings& settings) const {
  Options result = *this;
  for (const auto& [option, value] : settings) {
    if (is_switch(option)) {
      result.*field_of(option).flag = value != 0;
    } else {
      result.*field_of(option).number = value;
    }
  }
  return result;
}

std::string_view name_of(Algorithm algorithm) {
  constexpr std::array<std::string_view, 6> names = {"sgd",     "adam",    "adamw",
                                                     "rmsprop", "adagrad", "other"};
  return names.at(static_cast<size_t>(algorithm));
}

std::string_view name_of(Option option) { return field_of(option).name; }

std::string to_string(const Settings& settings) {
  std::string text;
  for (const auto& [option, value] : settings) {
    text += fmt::format("{}{}=", text.empty() ? "" : ", ", name_of(option));
    text += is_switch(option) ? fmt::to_string(value != 0) : fmt::to_string(value);
  }
  return text;
}

bool is_switch(Option option) { return field_of(option).flag != nullptr; }

std::span<const Option> options_of(Algorithm algorithm) {
  using enum Option;
  static constexpr std::array sgd = {lr, weight_decay, momentum, dampening, nesterov, maximize};
  static constexpr std::array adam = {lr, weight_decay, beta1, beta2, eps, amsgrad, maximize};
  static constexpr std::array rmsprop = {lr,  weight_decay, momentum, alpha,
                                         eps, centered,     maximize};
  static constexpr std::array adagrad = {lr,  weight_decay, lr_decay, initial_accumulator_value,
                                         eps, maximize};
  static constexpr std::array other = {lr, weight_decay};
  if (algorithm == Algorithm::other) return other;
  if (algorithm == Algorithm::sgd) return sgd;
  if (algorithm == Algorithm::rmsprop) return rmsprop;
  if (algorithm == Algorithm::adagrad) return adagrad;
  return adam;
}

Options library_defaults(Algorithm algorithm) {
  if (algorithm == Algorithm::adamw) return {.weight_decay = 1e-2};
  if (algorithm == Algorithm::rmsprop) return {.lr = 1e-2};
  if (algorithm == Algorithm::adagrad) return {.lr = 1e-2, .eps = 1e-10};
  return {};
}

}  // namespace sf::optimization
