// Errors, and the description of the one device.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "fuzz/simt/machine/limits.h"
#include "fuzz/simt/runtime/api.h"

namespace sf::simt {
namespace {

struct ErrorText {
  Error error;
  const char* name;
  const char* meaning;
};

ErrorText text_of(Error error) {
  constexpr auto texts = std::to_array<ErrorText>({
      {success, "cudaSuccess", "no error"},
      {invalid_value, "cudaErrorInvalidValue", "invalid argument"},
      {out_of_memory, "cudaErrorMemoryAllocation", "out of memory"},
      {invalid_configuration, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
      {invalid_symbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
      {invalid_device, "cudaErrorInvalidDevice", "invalid device ordinal"},
      {invalid_handle, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
      {not_found, "cudaErrorSymbolNotFound", "named symbol not found"},
      {launch_failure, "cudaErrorLaunchFailure", "simt has found a fault"},
      {not_supported, "cudaErrorNotSupported", "not supported by simt"},
  });
  const auto* found = std::ranges::find(texts, error, &ErrorText::error);
  return found != texts.end() ? *found : ErrorText{error, "unknown", "an error that simt lacks"};
}

struct Attribute {
  /// Its cudaDeviceAttr.
  int number;
  size_t value;
  /// In the cudaDeviceProp of CUDA 12 and of CUDA 13, if it is there. No value needs over 4 bytes.
  std::array<size_t, 2> offsets{};
};

constexpr auto attributes = std::to_array<Attribute>({
    {1, limits::threads_per_block, {320, 320}},
    {2, limits::block[0], {324, 324}},
    {3, limits::block[1], {328, 328}},
    {4, limits::block[2], {332, 332}},
    {5, limits::grid[0], {336, 336}},
    {6, limits::grid[1], {340, 340}},
    {7, limits::grid[2], {344, 344}},
    {8, limits::shared_bytes, {296, 296}},
    {9, 64 << 10, {352, 352}},  // constant memory
    {10, limits::warp_size, {308, 308}},
    {11, INT32_MAX, {312, 312}},  // pitch
    {12, 64 << 10, {304, 304}},   // registers of a block
    {13, 1'500'000},              // clock, in kHz
    {14, 512, {368, 368}},        // texture alignment
    {15, 1},                      // copies overlap kernels
    {16, limits::multiprocessors, {388, 384}},
    {17, 0},                    // kernels time out
    {18, 0},                    // integrated
    {19, 1, {400, 392}},        // maps host memory
    {20, 0},                    // compute mode
    {31, 1, {576, 560}},        // concurrent kernels
    {32, 0},                    // ECC
    {33, 0},                    // PCI bus
    {34, 0},                    // PCI device
    {35, 0},                    // TCC
    {36, 8'000'000},            // memory clock, in kHz
    {37, 384, {612, 592}},      // bus width
    {38, 6 << 20, {616, 596}},  // L2
    {39, limits::threads_per_multiprocessor, {624, 604}},
    {40, 2, {600, 584}},  // copy engines
    {41, 1, {604, 588}},  // unified addressing
    {50, 0},              // PCI domain
    {75, limits::capability / 10, {360, 360}},
    {76, limits::capability % 10, {364, 364}},
    {78, 1, {628, 608}},  // stream priorities
    {81, limits::shared_bytes_per_multiprocessor, {640, 624}},
    {82, 64 << 10, {648, 632}},  // registers of a multiprocessor
    {83, 1, {652, 636}},         // managed memory
    {88, 0},                     // kernels reach pageable memory
    {89, 1, {676, 656}},         // concurrent managed access
    {95, 1, {688, 668}},         // cooperative launch
    {97, limits::shared_bytes_opt_in, {696, 672}},
    {106, limits::blocks_per_multiprocessor, {712, 688}},
    {111, 1 << 10, {720, 696}},  // reserved shared memory
    {115, 1, {744, 720}},        // memory pools
    {120, 0},                    // clusters
});

Error describe_device(char* properties, int number, bool is_cuda_13) {
  if (number != 0) return api([] { return invalid_device; });
  std::memset(properties, 0, is_cuda_13 ? 1008 : 1032);
  std::ranges::copy(std::string_view("shapefuzz simt"), properties);
  std::memcpy(properties + 288, &limits::memory_bytes, sizeof limits::memory_bytes);
  for (const Attribute& attribute : attributes) {
    const size_t offset = attribute.offsets[is_cuda_13 ? 1 : 0];
    if (offset != 0) std::memcpy(properties + offset, &attribute.value, 4);
  }
  return success;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

SHAPEFUZZ_EXPORT Error cudaPeekAtLastError() { return device().last_error; }
SHAPEFUZZ_EXPORT Error cudaGetLastError() { return std::exchange(device().last_error, success); }
SHAPEFUZZ_EXPORT const char* cudaGetErrorName(Error error) { return text_of(error).name; }
SHAPEFUZZ_EXPORT const char* cudaGetErrorString(Error error) { return text_of(error).meaning; }
SHAPEFUZZ_EXPORT Error cuGetErrorName(Error error, const char** text) {
  return give(text, text_of(error).name);
}
SHAPEFUZZ_EXPORT Error cuGetErrorString(Error error, const char** text) {
  return give(text, text_of(error).meaning);
}

SHAPEFUZZ_EXPORT Error cudaGetDeviceCount(int* count) { return give(count, 1); }
SHAPEFUZZ_EXPORT Error cudaGetDevice(int* number) { return give(number, 0); }
SHAPEFUZZ_EXPORT Error cudaSetDevice(int number) {
  return api([&] { return number == 0 ? success : invalid_device; });
}
SHAPEFUZZ_EXPORT Error cudaDriverGetVersion(int* version) {
  return give(version, limits::cuda_version);
}
SHAPEFUZZ_EXPORT Error cudaRuntimeGetVersion(int* version) {
  return give(version, limits::cuda_version);
}
SHAPEFUZZ_EXPORT Error cudaDeviceCanAccessPeer(int* can) { return give(can, 0); }

SHAPEFUZZ_EXPORT Error cudaGetDeviceProperties(char* properties, int number) {
  return describe_device(properties, number, true);
}
SHAPEFUZZ_EXPORT Error cudaGetDeviceProperties_v2(char* properties, int number) {
  return describe_device(properties, number, false);
}

SHAPEFUZZ_EXPORT Error cudaDeviceGetAttribute(int* result, int attribute, int number) {
  if (number != 0) return api([] { return invalid_device; });
  const auto* found = std::ranges::find(attributes, attribute, &Attribute::number);
  if (found == attributes.end())
    return lacks(fmt::format("a value for the device attribute {}", attribute));
  return give(result, static_cast<int>(found->value));
}
SHAPEFUZZ_EXPORT Error cuDeviceGetAttribute(int* result, int attribute, int number) {
  return cudaDeviceGetAttribute(result, attribute, number);
}

// Settings that change no result.
SHAPEFUZZ_EXPORT Error cudaDeviceSetCacheConfig() { return success; }
SHAPEFUZZ_EXPORT Error cudaDeviceSetSharedMemConfig() { return success; }
SHAPEFUZZ_EXPORT Error cudaDeviceSetLimit() { return success; }
SHAPEFUZZ_EXPORT Error cudaSetDeviceFlags() { return success; }
SHAPEFUZZ_EXPORT Error cudaProfilerStart() { return success; }
SHAPEFUZZ_EXPORT Error cudaProfilerStop() { return success; }

// NOLINTEND(readability-identifier-naming)

}  // namespace sf::simt
