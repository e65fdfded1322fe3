#include <algorithm>
#include <string>

#include "properties/optimizer/generator.h"

namespace sf::optimization {
namespace {

/// First a value whose effect is plain to see, then the libraries' defaults, then the edges. Few,
/// so that two settings of a case often agree.
const std::vector<std::string_view>& values_of(Option option) {
  using Labels = std::vector<std::string_view>;
  static const Labels rates = {"0.5", "0.001", "0.01", "0.1", "2", "1e-5", "0"};
  static const Labels amounts = {"0.5", "0", "0.01", "0.1", "2", "1e-4"};
  static const Labels momenta = {"0.5", "0", "0.9", "0.99", "0.1", "1"};
  static const Labels decays = {"0.5", "0.9", "0.99", "0.999", "0.25", "0"};
  static const Labels epsilons = {"0.5", "1e-8", "1e-10", "0.001", "1e-6", "0"};
  switch (option) {
    case Option::lr:
      return rates;
    case Option::momentum:
    case Option::dampening:
      return momenta;
    case Option::beta1:
    case Option::beta2:
    case Option::alpha:
      return decays;
    case Option::eps:
      return epsilons;
    default:
      return amounts;
  }
}

double draw_value(Source& src, std::string_view name, Option option) {
  const std::vector<std::string_view>& labels = values_of(option);
  return std::stod(std::string(labels[src.choice(name, labels)]));
}

}  // namespace

OptionDrawer::OptionDrawer(Algorithm algorithm, const Supports& supports)
    : algorithm_(algorithm), given_(supports.defaults) {
  for (const Option option : options_of(algorithm)) {
    if (std::ranges::count(supports.fixed_options, option) > 0) continue;
    options_.push_back(option);
    if (option != Option::initial_accumulator_value) group_options_.push_back(option);
  }
}

Options OptionDrawer::defaults(Source& src) const {
  if (given_) return *given_;
  const Options library = library_defaults(algorithm_);
  return src.group("options",
                   [&](Source& part) { return library.with(any_of(part, options_, library)); });
}

Settings OptionDrawer::group_settings(Source& src, const Options& defaults) const {
  return any_of(src, group_options_, defaults);
}

Settings OptionDrawer::schedule(Source& src, const Options& /*current*/) const {
  if (std::ranges::count(options_, Option::lr) == 0) return {};
  return {{Option::lr, draw_value(src, "to", Option::lr)}};
}

Settings OptionDrawer::toggle(Source& src, const Options& current) const {
  std::vector<Option> stateful = options_;
  std::erase_if(stateful, [](Option option) {
    return option != Option::momentum && option != Option::amsgrad && option != Option::centered;
  });
  if (stateful.empty()) return {};
  const Option option = src.pick("option", stateful);
  const double on = is_switch(option) ? 1 : 0.9;
  return made_valid({{option, current.get(option) == 0 ? on : 0}}, current);
}

Settings OptionDrawer::change(Source& src, const Options& current) const {
  if (group_options_.empty()) return {};
  const Option option = src.pick("option", group_options_);
  const double value = is_switch(option) ? 1 - current.get(option) : draw_value(src, "to", option);
  return made_valid({{option, value}}, current);
}

// The flag of a switch turns it the other way from `base`.
Settings OptionDrawer::any_of(Source& src, const std::vector<Option>& options,
                              const Options& base) const {
  Settings settings;
  for (const Option option : options) {
    if (is_switch(option)) {
      if (src.flag(name_of(option))) settings.push_back({option, 1 - base.get(option)});
      continue;
    }
    const auto value = [&](Source& part) { return draw_value(part, "", option); };
    if (const auto drawn = src.option(name_of(option), value)) settings.push_back({option, *drawn});
  }
  return made_valid(std::move(settings), base);
}

// Nesterov needs momentum and no dampening. It wins if it was just asked for, and else gives way.
Settings OptionDrawer::made_valid(Settings settings, const Options& base) const {
  const Options result = base.with(settings);
  if (!result.nesterov || (result.momentum > 0 && result.dampening == 0)) return settings;
  const auto put = [&](Option option, double value) {
    std::erase_if(settings, [&](const Setting& setting) { return setting.option == option; });
    settings.push_back({option, value});
  };
  if (base.nesterov || std::ranges::count(options_, Option::momentum) == 0) {
    put(Option::nesterov, 0);
    return settings;
  }
  if (result.momentum == 0) put(Option::momentum, 0.9);
  if (result.dampening != 0) put(Option::dampening, 0);
  return settings;
}

}  // namespace sf::optimization
