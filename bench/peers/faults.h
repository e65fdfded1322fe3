// The tensor faults as shapefuzz properties.
#pragma once

#include <string>
#include <vector>

#include <shapefuzz/property.h>

namespace sf::bench {

struct Fault {
  std::string name;
  /// Empty where it takes a generator.
  std::string signature;
  Property faulty;
  Property fixed;
  bool crashes = false;
};

std::vector<Fault> faults();

}  // namespace sf::bench
