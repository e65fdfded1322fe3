// The switch between the faults that plant.cpp writes into copies of the correct targets.
#pragma once

#include <string>
#include <string_view>

namespace sf::bench {

/// The one fault that is switched on; empty for none. Workers inherit it.
inline std::string active_fault;

inline bool is_planted(std::string_view fault) { return fault == active_fault; }

}  // namespace sf::bench
