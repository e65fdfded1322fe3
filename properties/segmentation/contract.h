// The segmentation contract, on arrays: docs/segmentation.md.
//
// Start with `segmentation` at the end of contract.cpp, which lists the properties. generator.h
// draws the masks, planes.h reads every encoding of them alike, and reference.h scores them and
// compares a target with that. laws.h has what holds for distances and losses instead.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/property.h>
#include <shapefuzz/segmentation.h>

namespace sf::segment {

struct Masks {
  Array pred;
  Array target;
  Options options;
};

using Scores = ScoresOf<Array>;

struct Target {
  std::function<Scores(const Masks&)> score;
  /// For a metric with state: one update for each part of a batch, and then the result.
  std::function<Scores(const std::vector<Masks>&)> accumulate;
  Supports supports;
  /// Of the sum of a loss, by the prediction. Undefined if none arrived.
  std::function<Array(const Masks&)> gradient;
};

/// Throws std::invalid_argument if it contradicts itself, or leaves nothing to draw or to check.
void validate(const Supports& supports);

/// The spellings of case files. An encoding's is like "index", "logits_first" or "rgb_last".
std::string_view name_of(Task task);
std::string_view name_of(Form form);
std::string_view name_of(Encoding encoding);
std::string_view name_of(Pooling pooling);
std::string_view name_of(Reduction reduction);
std::string_view name_of(Absent absent);

}  // namespace sf::segment

namespace sf {

/// Throws std::invalid_argument if what the target declares leaves nothing to draw or to check.
Contract segmentation(const segment::Target& target);

}  // namespace sf
