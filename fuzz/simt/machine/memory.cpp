#include "fuzz/simt/machine/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <deque>

#include "fuzz/simt/machine/limits.h"

namespace sf::simt {
namespace {

constexpr int slot_shift = 28;
constexpr size_t slot_count = size_t{1} << 16;
constexpr size_t arena_size = slot_count << slot_shift;
/// A buffer starts in the third quarter of its slots, and so may fill the fourth.
constexpr size_t slot_capacity = size_t{1} << (slot_shift - 2);
constexpr size_t quarantine = 64;
constexpr size_t page_size = 4096;

struct Arena {
  std::byte* data = reserve(arena_size, PROT_READ | PROT_WRITE);
  std::byte* device = reserve(arena_size, PROT_NONE);
  std::vector<Buffer*> owners;
  /// By the logarithm of their number of slots.
  std::array<std::deque<Buffer*>, 17> released;
};

/// Never destroyed, since other libraries free memory as the process exits.
Arena* arena = nullptr;

int size_class(size_t size) {
  return size <= slot_capacity ? 0 : static_cast<int>(std::bit_width((size - 1) / slot_capacity));
}

Buffer* take_slots(int size_class) {
  const size_t first = arena->owners.size();
  const size_t slots = size_t{1} << size_class;
  std::deque<Buffer*>& released = arena->released[size_class];
  const bool is_full = first + slots > slot_count;
  if (released.size() > (is_full || slots > 16 ? 0 : quarantine)) {
    Buffer* buffer = released.front();
    released.pop_front();
    return buffer;
  }
  if (is_full) return nullptr;
  // Staggered, or an index that is off by a power of two would land in another buffer.
  const size_t stagger = first * 0x9E3779 * 512 % slot_capacity;
  auto* buffer = new Buffer{.data = arena->data + (first << slot_shift) +
                                    (slots << (slot_shift - 1)) + stagger};
  arena->owners.resize(first + slots, buffer);
  return buffer;
}

}  // namespace

std::byte* reserve(size_t size, int protection) {
  void* start = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw Fault{cause::unsupported,
                fmt::format("simt cannot reserve {} GiB of address space; is `ulimit -v` set?",
                            size >> 30)};
  }
  madvise(start, size, MADV_DONTDUMP);
  // A huge page for each small buffer would cost gigabytes.
  madvise(start, size, MADV_NOHUGEPAGE);
  return static_cast<std::byte*>(start);
}

Buffer* allocate(size_t size, Residence residence) {
  if (arena == nullptr) arena = new Arena;
  constexpr size_t most_filled = size_t{1} << 20;
  if (size > (is_memory_sparse ? arena_size / 32 : limits::memory_bytes)) return nullptr;
  Buffer* buffer = take_slots(size_class(size));
  if (buffer == nullptr) return nullptr;
  std::byte* data = buffer->data;
  const std::byte* start =
      residence == Residence::device ? arena->device + (data - arena->data) : data;
  *buffer = {.start = address_of(start), .size = size, .data = data};
  host_sees_memory = host_sees_memory || residence != Residence::device;
  // Sparse memory must read as zeros, since it may hold indices. Only a small buffer leaves bytes
  // behind, and only at the start.
  if (is_memory_sparse) {
    std::memset(data, 0, std::min(buffer->size_in_words(), most_filled));
  } else {
    std::memset(data, poison_byte, buffer->size_in_words());
  }
  return buffer;
}

void release(Buffer& buffer) {
  if (buffer.size > 32 * page_size) {
    const size_t lead = address_of(buffer.data) % page_size;
    madvise(buffer.data - lead, buffer.size + lead, MADV_DONTNEED);
  }
  buffer.freed_at = 0;
  arena->released[size_class(buffer.size)].push_back(&buffer);
}

Buffer* buffer_near(uintptr_t address) {
  if (arena == nullptr) return nullptr;
  uintptr_t offset = address - address_of(arena->device);
  if (offset >= arena_size) offset = address - address_of(arena->data);
  const size_t slot = offset >> slot_shift;
  return slot < arena->owners.size() ? arena->owners[slot] : nullptr;
}

std::span<std::byte> device_addresses() {
  return arena == nullptr ? std::span<std::byte>() : std::span(arena->device, arena_size);
}

}  // namespace sf::simt
