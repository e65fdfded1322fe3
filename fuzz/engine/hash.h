// Hashes that are the same on every platform: seeds, fingerprints and digests depend on them.
#pragma once

#include <cstdint>
#include <string_view>

namespace sf::engine {

inline constexpr uint64_t golden_step = 0x9e3779b97f4a7c15;

/// The SplitMix64 finaliser.
constexpr uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

constexpr uint64_t combine(uint64_t hash, uint64_t value) {
  return mix(mix(hash + golden_step) ^ value);
}

constexpr uint64_t combine(uint64_t hash, std::string_view text) {
  uint64_t fnv = 0xcbf29ce484222325;
  for (const char letter : text) fnv = (fnv ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  return combine(hash, fnv);
}

}  // namespace sf::engine
