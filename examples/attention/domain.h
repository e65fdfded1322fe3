// A whole domain on the public headers: masked attention. It needs no LibTorch.
#pragma once

#include <functional>

#include <shapefuzz/property.h>

namespace attention {

struct Input {
  /// [B, H, Q, D]
  sf::Array query;
  /// Both [B, H, K, D], with K >= Q.
  sf::Array key;
  sf::Array value;
  /// [B]. The keys of a sample from this one on are padding.
  sf::Array lengths;
  /// The queries are the last Q positions, as with a cache of keys, and see nothing later.
  bool causal = false;
};

/// Returns softmax(query key^T / sqrt(D)) value, over the keys that each query may see.
using Target = std::function<sf::Array(const Input&)>;

sf::Contract contract(const Target& target);

}  // namespace attention
