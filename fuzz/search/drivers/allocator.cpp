// Half of a fuzzer's time would go to AddressSanitizer's allocator, for small objects that no
// instrumented code indexes: LibTorch's own, and the mutator's trees. Those come from plain free
// lists. A tensor's elements, and whatever a generator or a target allocates, stay the sanitizer's.
#include "fuzz/search/drivers/allocator.h"

#include <link.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <string_view>
#include <utility>

namespace sf::drivers {
namespace {

constexpr size_t granule = 32;
constexpr size_t size_classes = 32;
/// Address space for each class. Only what is used becomes memory.
constexpr size_t class_bytes = size_t{1} << 28;

struct Free {
  Free* next;
};

struct SizeClass {
  Free* free = nullptr;
  /// Other threads hand blocks back through this.
  std::atomic<Free*> returned = nullptr;
  size_t used = 0;
};

struct Span {
  uintptr_t begin = 0;
  size_t size = 0;

  bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - begin < size;
  }
};

std::byte* pool = nullptr;
Span pool_span;
std::array<SizeClass, size_classes> classes;
std::array<Span, 2> libtorch_code;
/// Only the fuzzer's own thread allocates from the pool.
thread_local bool is_owner = false;
bool pools_everything = false;

int note_libtorch(dl_phdr_info* library, size_t /*size*/, void* /*context*/) {
  const std::string_view name = library->dlpi_name;
  const bool is_c10 = name.ends_with("/libc10.so");
  if (!is_c10 && !name.ends_with("/libtorch_cpu.so")) return 0;
  for (int index = 0; index < library->dlpi_phnum; ++index) {
    const auto& segment = library->dlpi_phdr[index];
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      libtorch_code[is_c10 ? 1 : 0] = {library->dlpi_addr + segment.p_vaddr, segment.p_memsz};
    }
  }
  return 0;
}

void* from_pool(size_t size) {
  const size_t index = (size - 1) / granule;
  if (index >= size_classes) return nullptr;
  SizeClass& own = classes[index];
  if (own.free == nullptr) own.free = own.returned.exchange(nullptr);
  if (Free* block = own.free) {
    own.free = block->next;
    return block;
  }
  const size_t bytes = (index + 1) * granule;
  if (own.used + bytes > class_bytes) return nullptr;
  own.used += bytes;
  return pool + (index * class_bytes) + own.used - bytes;
}

void* allocate(size_t size, const void* caller) {
  const bool is_trusted = is_owner && (pools_everything || libtorch_code[0].holds(caller) ||
                                       libtorch_code[1].holds(caller));
  if (!is_trusted) return std::malloc(size);
  void* block = from_pool(size);
  return block != nullptr ? block : std::malloc(size);
}

/// The leak checker, which runs at exit, would miss the owners that lie in the pool.
void show_pool_to_leak_checker() {
  for (size_t index = 0; index < size_classes; ++index) {
    if (classes[index].used > 0)
      __lsan_register_root_region(pool + (index * class_bytes), classes[index].used);
  }
}

void release(void* address) {
  if (!pool_span.holds(address)) return std::free(address);
  SizeClass& own = classes[(static_cast<std::byte*>(address) - pool) / class_bytes];
  auto* block = static_cast<Free*>(address);
  if (is_owner) {
    block->next = own.free;
    own.free = block;
    return;
  }
  block->next = own.returned;
  while (!own.returned.compare_exchange_weak(block->next, block)) {
  }
}

}  // namespace

void start_pooling() {
  void* memory = mmap(nullptr, size_classes * class_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return;
  pool = static_cast<std::byte*>(memory);
  pool_span = {reinterpret_cast<uintptr_t>(memory), size_classes * class_bytes};
  dl_iterate_phdr(note_libtorch, nullptr);
  is_owner = true;
  std::atexit(show_pool_to_leak_checker);
}

PoolEverything::PoolEverything(bool pools) : outer_(std::exchange(pools_everything, pools)) {}
PoolEverything::~PoolEverything() { pools_everything = outer_; }

}  // namespace sf::drivers

void* operator new(size_t size) {
  void* block = sf::drivers::allocate(size, __builtin_return_address(0));
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return sf::drivers::allocate(size, __builtin_return_address(0));
}

void operator delete(void* address) noexcept { sf::drivers::release(address); }
void operator delete(void* address, size_t /*size*/) noexcept { sf::drivers::release(address); }
void operator delete(void* address, const std::nothrow_t& /*tag*/) noexcept {
  sf::drivers::release(address);
}
