// Chooses parents by the rarest branch. A fault behind several conditions lies past branches that
// few inputs take, and libFuzzer's own choice spreads over every trait and count as well.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/engine/node.h"

namespace sf::runner {

class Focus {
 public:
  struct Parent {
    std::string input;
    /// Null until someone needs it.
    std::shared_ptr<const engine::Node> tree;
    double seconds = 0;
    /// The time that has gone to its mutants.
    double tried = 0;
  };

  /// After each input that passed, with the counters that it set.
  void add(std::span<const uint8_t> counters, Parent parent);
  /// An input that takes the branch that has had the least time; null if there is none yet.
  Parent* choose();

 private:
  struct Branch {
    /// The time of the inputs that took it, and of the mutants of its earlier parents.
    double taken = 0;
    double tried = 0;
    double least_seconds = 0;
    std::shared_ptr<Parent> parent;
  };

  /// For each counter, one more than its place in `branches_`; 0 if no input has set it.
  std::vector<uint32_t> places_;
  std::vector<Branch> branches_;
};

}  // namespace sf::runner
