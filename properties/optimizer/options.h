// The names and defaults of the update rules and their options.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <shapefuzz/optimizer.h>

namespace sf::optimization {

std::string_view name_of(Algorithm algorithm);
std::string_view name_of(Option option);
/// "lr=0.5, amsgrad=true"
std::string to_string(const Settings& settings);

bool is_switch(Option option);
std::span<const Option> options_of(Algorithm algorithm);
/// What torch.optim uses for an option that nobody sets.
Options library_defaults(Algorithm algorithm);

}  // namespace sf::optimization
