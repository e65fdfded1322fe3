// The device that simt stands for: compute capability 8.6. docs/simt.md has the source.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace sf::simt::limits {

inline constexpr int capability = 86;
inline constexpr int cuda_version = 13020;
inline constexpr size_t memory_bytes = size_t{24} << 30;
inline constexpr uint32_t warp_size = 32;
inline constexpr std::array<uint32_t, 3> grid = {2147483647, 65535, 65535};
inline constexpr std::array<uint32_t, 3> block = {1024, 1024, 64};
inline constexpr uint32_t threads_per_block = 1024;
inline constexpr uint32_t threads_per_multiprocessor = 1536;
inline constexpr uint32_t blocks_per_multiprocessor = 16;
inline constexpr size_t shared_bytes = size_t{48} << 10;
inline constexpr size_t shared_bytes_opt_in = size_t{99} << 10;
inline constexpr size_t shared_bytes_per_multiprocessor = size_t{100} << 10;

/// Far fewer than any GPU has, so that grid-stride loops wrap on small inputs.
inline constexpr uint32_t multiprocessors = 2;

/// On one multiprocessor. Registers, which also limit a GPU, are not counted.
constexpr size_t resident_blocks(size_t threads, size_t shared) {
  return std::min({size_t{blocks_per_multiprocessor}, threads_per_multiprocessor / threads,
                   shared_bytes_per_multiprocessor / std::max<size_t>(shared, 1)});
}

}  // namespace sf::simt::limits
