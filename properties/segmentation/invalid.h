// Masks to refuse: a valid pair, with one flaw put into one of them.
#pragma once

#include <optional>
#include <string>

#include "properties/segmentation/generator.h"

namespace sf::segment {

struct InvalidMasks {
  Masks masks;
  std::string flaw;
  /// Set where the flaw is only in axes of size 1. The score of these masks is then as good as a
  /// refusal.
  std::optional<Masks> meant;
};

InvalidMasks draw_invalid_masks(Source& src, const Supports& supports);

void describe(const InvalidMasks& invalid, Description& description);

}  // namespace sf::segment
