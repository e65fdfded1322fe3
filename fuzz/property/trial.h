// Makes, checks and shows one case, in this process.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

#include "fuzz/engine/build.h"
#include "fuzz/property/failure.h"
#include "fuzz/property/row.h"

namespace sf::runner {

enum class Outcome : uint8_t { pass, discard, fail };

struct Verdict {
  Outcome outcome = Outcome::pass;
  Failure failure;
  /// Memory or the device may be corrupt, so no other case should run in this process.
  bool spoils_worker = false;
  /// The operator to blame, if that was asked for and one stands out.
  std::string culprit;
  /// See unchecked.h.
  std::string unchecked;
};

/// The property's generator, which leaves what it makes in `trial`.
engine::Generator generator_of(const Property& property, std::unique_ptr<detail::Trial>& trial);

/// Runs the check, and then frees the input, which is when its guard bytes are read.
Verdict judge(std::unique_ptr<detail::Trial> trial);

/// A case's input as text.
struct Shown {
  std::vector<Row> rows;
  Picture picture;
  std::string digest;
};

/// A case's input as data.
using Inputs = std::vector<detail::InputRow>;

Shown show(const detail::Trial& trial, const engine::Node& tree);

}  // namespace sf::runner
