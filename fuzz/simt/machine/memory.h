// Device memory. Each buffer lies alone in 256 MiB or more of address space, so an overflow cannot
// land in a neighbour, and an address names its buffer without a search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fuzz/simt/machine/fault.h"

namespace sf::simt {

enum class Residence : uint8_t {
  /// From cudaMalloc. The host faults on its addresses.
  device,
  /// Pinned and managed memory, and the tensors of a LibTorch without CUDA.
  device_and_host,
};

/// A tensor or a variable, by which a report names an element.
struct View {
  std::string name;
  uintptr_t address = 0;
  /// 0 if only the name is known.
  int64_t element_bytes = 0;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;

  bool is_tensor() const { return element_bytes > 0; }
};

struct History;

struct Buffer {
  uintptr_t start = 0;
  size_t size = 0;
  /// Where the bytes are for the host.
  std::byte* data = nullptr;
  /// Work that was queued before this serial may still use it.
  uint64_t freed_at = UINT64_MAX;
  std::optional<View> view;
  /// Of the run with this number.
  History* history = nullptr;
  uint64_t history_run = 0;
  /// By any stream, since it was allocated.
  bool is_unused = true;

  /// An atomic on 8 or 16 bits is made of one on the word around them, which may pass the end.
  size_t size_in_words() const { return (size + 3) / 4 * 4; }
  bool is_hosts() const { return start == reinterpret_cast<uintptr_t>(data); }
  bool is_live() const { return freed_at == UINT64_MAX; }
  bool holds(uintptr_t address, size_t length) const {
    return address - start < size && length <= size - (address - start);
  }
};

/// What new memory holds: NaN in every floating-point type, and -1 in an integer.
inline constexpr int poison_byte = 0xFF;

/// While set, new buffers hold zeros, which are valid indices, and a large one takes memory only
/// where it is touched.
inline bool is_memory_sparse = false;
/// Whether any buffer has had Residence::device_and_host.
inline bool host_sees_memory = false;

/// Exactly `size` bytes, aligned as by cudaMalloc. Null if there is no room.
Buffer* allocate(size_t size, Residence residence);
/// Its addresses are given out again once 64 more buffers of about its size have been released.
void release(Buffer& buffer);

/// The buffer that `address` is in or near, live or not; or null.
Buffer* buffer_near(uintptr_t address);
/// The addresses of Residence::device.
std::span<std::byte> device_addresses();

/// Explains an access that no live buffer holds. `verb` is such as "read".
Fault bad_access(std::string_view verb, uintptr_t address, size_t size,
                 std::span<const View> arguments = {});
std::string name_of_byte(int64_t offset, std::string_view owner, uint64_t size);
/// "x[3, 127]", or "byte 40 of argument 2 (48 bytes)".
std::string name_of_place(const Buffer& buffer, uintptr_t address, std::span<const View> arguments);

// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline void* pointer_to(uintptr_t address) { return reinterpret_cast<void*>(address); }
inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

/// Zeroed address space, which takes memory only once it is touched. Throws Fault.
std::byte* reserve(size_t size, int protection);

}  // namespace sf::simt
