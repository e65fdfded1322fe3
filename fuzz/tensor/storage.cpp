#include "fuzz/tensor/storage.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

// Weak, so that one build of this file serves programs with and without AddressSanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, size_t size);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start,
                                                            size_t size);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace sf {
namespace {

constexpr size_t alignment = 64;
constexpr size_t guard_size = 64;
/// As a float this is 3156.3: a stray read shows in a result, and a stray update changes it.
constexpr std::byte guard_byte{0x45};

std::atomic<bool> guard_hit = false;

void set_guard(std::byte* guard) {
  std::fill_n(guard, guard_size, guard_byte);
  if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(guard, guard_size);
}

void check_guard(const std::byte* guard) {
  if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(guard, guard_size);
  if (guard[0] != guard_byte || std::memcmp(guard, guard + 1, guard_size - 1) != 0) {
    guard_hit = true;
  }
}

std::byte* aligned(std::byte* address) {
  return address + ((0 - reinterpret_cast<uintptr_t>(address)) % alignment);
}

/// The system zeroes a large block page by page, as it is touched.
std::byte* zeroed_block(size_t size) {
  void* block = std::calloc(size, 1);
  if (block == nullptr) throw std::bad_alloc();
  return static_cast<std::byte*>(block);
}

}  // namespace

Storage::Storage(size_t size)
    : block_(zeroed_block(size + (2 * guard_size) + alignment)),
      data_(aligned(block_ + guard_size)),
      size_(size) {
  set_guard(data_ - guard_size);
  set_guard(data_ + size_);
}

Storage::~Storage() {
  check_guard(data_ - guard_size);
  check_guard(data_ + size_);
  std::free(block_);
}

bool Storage::take_guard_hit() { return guard_hit.exchange(false); }

}  // namespace sf
