#include <shapefuzz/fused/collate.h>

#include "targets/collate/aten.h"
#include "targets/fused/settings.h"

namespace sf::collation {
namespace {

Contract contract_for(Ragged ragged) {
  const bool any_axis = ragged == Ragged::any_axis;
  const auto pad = [=](const std::vector<at::Tensor>& samples, const at::Scalar& pad_value,
                       const Padding& padding) -> PaddedTensors {
    const auto [data, lengths, mask] = fused::pad(
        samples, pad_value, {any_axis, padding.left, padding.multiple, padding.time_first});
    return {data, lengths, mask};
  };
  Supports supports = aten::supports();
  supports.ragged = ragged;
  supports.scalars = any_axis;
  return collate(aten::collate_with(pad), supports);
}

/// A contract knows one meaning of lengths and mask, so each case draws which of the two it tests.
Contract both_ways() {
  Contract contract = contract_for(Ragged::first_axis);
  const Contract other = contract_for(Ragged::any_axis);
  for (size_t index = 0; index < contract.properties.size(); ++index) {
    auto& generate = contract.properties[index].generate;
    generate = [first_axis = generate, any_axis = other.properties[index].generate](Source& src) {
      return src.flag("any_axis") ? any_axis(src) : first_axis(src);
    };
  }
  return contract;
}

SHAPEFUZZ_TARGET("collate/fused", fused::with_drawn_settings(both_ways()));

}  // namespace
}  // namespace sf::collation
