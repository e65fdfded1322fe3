#include "fuzz/simt/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <cstring>
#include <deque>
#include <mutex>
#include <vector>

#include "fuzz/simt/fault.h"

// The linker defines these. device/prelude.h names the two sections.
extern const char writable_start[] asm("__data_start");
[[gnu::weak]] extern char variables_start[] asm("__start_sf_simt_data");
[[gnu::weak]] extern char variables_stop[] asm("__stop_sf_simt_data");
[[gnu::weak]] extern char bss_start[] asm("__start_sf_simt_bss");
[[gnu::weak]] extern char bss_stop[] asm("__stop_sf_simt_bss");

namespace sf::simt {

Arena arena;

namespace {

constexpr size_t slot_size = size_t{1} << Arena::slot_shift;
constexpr size_t most_slots = 65536;
constexpr size_t alignment = 256;
constexpr size_t page_size = 4096;
/// A slot keeps its pages when a smaller buffer than this is freed.
constexpr size_t kept_size = size_t{64} << 10;
/// A use after free is caught until this many more buffers have been freed.
constexpr size_t quarantine_length = 64;

struct Slots {
  std::mutex mutex;
  size_t used = 0;
  std::deque<Buffer*> quarantine;
  std::vector<Buffer*> spare;
};

/// Never destroyed, since a static tensor may be freed at any point of the exit.
Slots& slots() {
  static auto* const instance = new Slots;
  return *instance;
}

void reserve_arena() {
  static std::array<Buffer, most_slots> buffers;
  for (size_t count = most_slots; count > 0 && arena.size == 0; count /= 2) {
    if (void* start = reserve(count * slot_size)) {
      arena = {reinterpret_cast<uintptr_t>(start), count * slot_size, buffers.data()};
    }
  }
}

Buffer* take_slot(Slots& all) {
  if (!all.spare.empty()) {
    Buffer* buffer = all.spare.back();
    all.spare.pop_back();
    return buffer;
  }
  reserve_arena();
  if (all.used == arena.size / slot_size) return nullptr;
  const size_t slot = all.used++;
  // Staggered, or a 32-bit index that wraps would hit another buffer, and all would share a cache
  // set.
  const size_t stagger = (slot * 4099 % 65536) * alignment;
  arena.buffers[slot].start = arena.start + (slot * slot_size) + (slot_size / 4) + stagger;
  return &arena.buffers[slot];
}

Buffer section(const char* start, const char* stop) {
  return {.start = reinterpret_cast<uintptr_t>(start),
          .size = static_cast<size_t>(stop - start),
          .space = Space::device_and_host,
          .is_live = true};
}

bool is_mapped(uintptr_t address) {
  unsigned char is_resident = 0;
  return mincore(pointer_to(address - (address % page_size)), 1, &is_resident) == 0;
}

}  // namespace

void* reserve(size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  // A huge page for each small buffer would be 2 MiB to clear.
  madvise(start, size, MADV_NOHUGEPAGE);
  return start;
}

void* allocate(size_t size, Space space) {
  if (size > max_buffer_size) return nullptr;
  const std::scoped_lock lock(slots().mutex);
  Buffer* buffer = take_slot(slots());
  if (buffer == nullptr) return nullptr;
  *buffer = {.start = buffer->start, .size = size, .space = space, .is_live = true};
  return std::memset(pointer_to(buffer->start), poison_byte, size);
}

bool release(void* data) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  Slots& all = slots();
  const std::scoped_lock lock(all.mutex);
  Buffer* buffer = buffer_near(address);
  if (buffer == nullptr || !buffer->is_live || buffer->start != address) return false;
  if (buffer->size > kept_size) {
    madvise(pointer_to(address - (address % page_size)), buffer->size + page_size, MADV_DONTNEED);
  }
  buffer->size = 0;
  buffer->is_live = false;
  all.quarantine.push_back(buffer);
  if (all.quarantine.size() > quarantine_length) {
    all.spare.push_back(all.quarantine.front());
    all.quarantine.pop_front();
  }
  return true;
}

Buffer* variables_at(uintptr_t address) {
  static std::array sections = {section(variables_start, variables_stop),
                                section(bss_start, bss_stop)};
  for (Buffer& buffer : sections) {
    if (buffer.holds(address, 1)) return &buffer;
  }
  return nullptr;
}

bool is_constant(uintptr_t address) {
  return address >= reinterpret_cast<uintptr_t>(program_start) &&
         address < reinterpret_cast<uintptr_t>(writable_start);
}

Fault bad_access(std::string_view verb, uintptr_t address, size_t size) {
  const std::string access = fmt::format("a {} of {} byte{}", verb, size, size == 1 ? "" : "s");
  const Buffer* buffer = buffer_near(address);
  if (buffer != nullptr && buffer->is_live) {
    return {cause::out_of_bounds,
            fmt::format("{} at byte {} of {} bytes of {} memory", access,
                        static_cast<int64_t>(address - buffer->start), buffer->size,
                        buffer->space == Space::shared ? "shared" : "global")};
  }
  if (buffer != nullptr && buffer->start != 0) {
    return {cause::use_after_free, access + " in a buffer that was freed"};
  }
  if (buffer == nullptr && is_mapped(address)) {
    return {cause::host_pointer, access + " in host memory, which the device cannot reach"};
  }
  constexpr uintptr_t null_reach = 1 << 24;
  return {cause::out_of_bounds,
          access + (address < null_reach ? " through a null pointer" : " far from every buffer")};
}

}  // namespace sf::simt
