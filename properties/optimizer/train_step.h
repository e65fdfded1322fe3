// The contract for a user's own training step: docs/python.md.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

namespace sf::training {

/// One trainable parameter, around one step.
struct Seen {
  std::string name;
  Array before;
  Array after;
  /// The first that reached it; undefined if none did.
  Array gradient;
  /// What its `grad` held at that moment; undefined for nothing.
  Array left_over;
};

struct Step {
  Array loss;
  std::vector<Seen> parameters;
};

/// Makes a model afresh, with every random generator at `seed`, and returns its step.
using Target = std::function<std::function<Step()>(int64_t seed)>;

}  // namespace sf::training

namespace sf {

Contract train_step(const training::Target& target);

}  // namespace sf
