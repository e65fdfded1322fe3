#pragma once

#include "targets/segmentation/aten.h"

namespace sf::segment {

inline Supports confusion_only() {
  Supports supports = aten::supports();
  supports.iou = false;
  supports.dice = false;
  return supports;
}

}  // namespace sf::segment
