// The update rules by name, and their options, spelled as torch.optim spells them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sf::optimization {

enum class Algorithm : uint8_t { sgd, adam, adamw, rmsprop, adagrad };

enum class Option : uint8_t {
  lr,
  weight_decay,
  momentum,
  dampening,
  nesterov,
  beta1,
  beta2,
  eps,
  amsgrad,
  alpha,
  centered,
  lr_decay,
  initial_accumulator_value,
  maximize
};

/// One option and its value; 0 or 1 for a switch.
struct Setting {
  Option option = Option::lr;
  double value = 0;
};
using Settings = std::vector<Setting>;

/// An algorithm ignores the options of the others.
struct Options {
  double lr = 1e-3;
  double weight_decay = 0;
  double momentum = 0;
  double dampening = 0;
  bool nesterov = false;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  bool amsgrad = false;
  double alpha = 0.99;
  bool centered = false;
  double lr_decay = 0;
  /// Belongs to the optimizer as a whole: no group sets it.
  double initial_accumulator_value = 0;
  bool maximize = false;

  double get(Option option) const;
  Options with(const Settings& settings) const;
};

std::string_view name_of(Algorithm algorithm);
std::string_view name_of(Option option);
/// "lr=0.5, amsgrad=true"
std::string to_string(const Settings& settings);

bool is_switch(Option option);
std::span<const Option> options_of(Algorithm algorithm);
/// What torch.optim uses for an option that nobody sets.
Options library_defaults(Algorithm algorithm);

}  // namespace sf::optimization
