// Where a case's tensors live.
#pragma once

#include <array>
#include <string_view>

namespace sf::runner {

struct Device {
  std::string_view name = "cpu";
  /// Its context is slow to make, is spoilt by an error, and does not survive a fork.
  bool is_gpu = false;
  /// It runs CUDA kernels on the CPU. In C++, only the program that ends in "-simt" has it.
  bool is_simulated = false;

  bool is_cpu() const { return !is_gpu && !is_simulated; }
  bool operator==(const Device&) const = default;
};

inline constexpr Device cpu;
inline constexpr Device simt{.name = "simt", .is_simulated = true};
inline constexpr Device cuda{.name = "cuda", .is_gpu = true};
/// In the order in which a night takes them.
inline constexpr std::array all_devices = {cpu, simt, cuda};

/// Throws InputError, which starts with `option`.
Device device_named(std::string_view name, std::string_view option = "device");

}  // namespace sf::runner
