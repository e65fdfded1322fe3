// Every load and store of a file compiled for simt calls one of these in place of
// AddressSanitizer's check. Host code in such a file gets that check after all.
#include <fmt/format.h>
#include <sanitizer/asan_interface.h>

#include <cstring>

#include "fuzz/simt/backend.h"
#include "fuzz/simt/fault.h"
#include "fuzz/simt/races.h"
#include "fuzz/simt/scheduler.h"

namespace sf::simt {
namespace {

std::string_view verb_of(Access access) { return access == Access::read ? "read" : "write"; }

[[noreturn]] void stop_at(Fault fault, Access access, Site site) {
  fault.steps.push_back(step_of(verb_of(access), running_thread->id, site));
  stop(std::move(fault));
}

/// AddressSanitizer's shadow on x86-64 Linux has a byte for every 8, which is 0 if all are valid.
[[gnu::always_inline]] inline bool is_poisoned(uintptr_t address, size_t size) {
  const auto shadow = [](uintptr_t of) {
    return *static_cast<const char*>(pointer_to((of >> 3) + 0x7fff8000));
  };
  if (size <= 8 && (shadow(address) | shadow(address + size - 1)) == 0) return false;
  return __asan_region_is_poisoned(pointer_to(address), size) != nullptr;
}

[[gnu::noinline]] void check_on_host(uintptr_t address, size_t size, Access access, Site site) {
  if (const Buffer* buffer = buffer_near(address);
      buffer != nullptr && buffer->is_live && buffer->space == Space::device) {
    record({cause::device_pointer,
            "the host touched memory from cudaMalloc, which only the device can reach",
            {{std::string(verb_of(access)), site}}});
  } else if (is_poisoned(address, size)) {
    void* frame = __builtin_frame_address(0);
    __asan_report_error(const_cast<char*>(program_start + site), frame, frame, pointer_to(address),
                        static_cast<int>(access != Access::read), size);
  }
}

bool lies_in(const void* start, size_t size, uintptr_t address) {
  return address - reinterpret_cast<uintptr_t>(start) < size;
}

[[gnu::noinline]] void check_in_kernel(uintptr_t address, size_t size, Access access, Site site) {
  if (is_line_counter(address)) return;
  const RuntimeCall call;
  Buffer* buffer = buffer_near(address);
  if (buffer != nullptr && buffer->holds(address, size)) {
    return trace(*buffer, address, size, access, site);
  }
  const bool is_readable = is_constant(address) || lies_in(&position, sizeof position, address) ||
                           lies_in(grid.launch.arguments, grid.launch.argument_bytes, address);
  const bool is_private = running_thread->fiber->owns(address);
  Buffer* variables = variables_at(address);
  if (variables == nullptr && !is_private && !(is_readable && access == Access::read)) {
    stop_at(bad_access(verb_of(access), address, size), access, site);
  }
  if (is_poisoned(address, size) || (variables != nullptr && !variables->holds(address, size))) {
    stop_at(
        {cause::out_of_bounds, fmt::format("a {} of {} bytes outside a {} variable",
                                           verb_of(access), size, is_private ? "local" : "device")},
        access, site);
  }
  if (variables != nullptr) trace(*variables, address, size, access, site);
}

[[gnu::noinline]] void settle_and_give_way() {
  if (grid.patience < 0) return give_way();
  const RuntimeCall call_that_settles;
}

/// Comes once before each operation on memory.
[[gnu::always_inline]] inline void take_turn() {
  if (--grid.patience < 0 || !doubtful_stores.empty()) settle_and_give_way();
}

template <size_t size, Access access>
[[gnu::always_inline]] inline void check(uintptr_t address, Site site) {
  const Thread* thread = checked_thread;
  if (thread == nullptr) return check_on_host(address, size, access, site);
  if (access == Access::read && lies_in(&position, sizeof position, address)) return;
  take_turn();
  if (const Buffer* buffer = buffer_near(address)) {
    if (buffer->holds(address, size) &&
        trace_quickly(*thread, *buffer, address, size, access, site)) {
      return;
    }
  } else if (thread->fiber->owns(address) && !is_poisoned(address, size)) {
    return;
  }
  check_in_kernel(address, size, access, site);
}

void check_range(const void* start, size_t size, Access access, Site site) {
  if (size == 0) return;
  const auto address = reinterpret_cast<uintptr_t>(start);
  if (checked_thread == nullptr) return check_on_host(address, size, access, site);
  if (running_thread->fiber->owns(address) && !is_poisoned(address, size)) return;
  Buffer* buffer = buffer_near(address);
  if (buffer == nullptr || !buffer->holds(address, size) ||
      !trace_quickly(*running_thread, *buffer, address, size, access, site)) {
    check_in_kernel(address, size, access, site);
  }
}

void take_turn_if_in_kernel() {
  if (checked_thread != nullptr) take_turn();
}

uint64_t bits_at(const void* address, size_t size) {
  if (size == sizeof(uint32_t)) return *static_cast<const uint32_t*>(address);
  if (size == sizeof(uint16_t)) return *static_cast<const uint16_t*>(address);
  return *static_cast<const uint64_t*>(address);
}

}  // namespace

uint64_t begin_atomic(void* address, size_t size, bool uses_old_value) {
  take_turn();
  const Site site = SHAPEFUZZ_CALL_SITE;
  const auto place = reinterpret_cast<uintptr_t>(address);
  if (place % size != 0) {
    const RuntimeCall call;
    stop_at({cause::misaligned, fmt::format("an atomic of {} bytes is not aligned to them", size)},
            Access::atomic, site);
  }
  check_in_kernel(place, size, uses_old_value ? Access::atomic : Access::exchange, site);
  return bits_at(address, size);
}

bool commit_atomic(void* address, size_t size, uint64_t old_bits, uint64_t bits) {
  if (bits_at(address, size) != old_bits) return false;
  std::memcpy(address, &bits, size);
  // One that changes nothing is often a spin.
  constexpr int64_t spin_cost = 1024;
  if (bits == old_bits) grid.patience -= spin_cost;
  return true;
}

#define SHAPEFUZZ_CHECKS_OF_SIZE(size)                        \
  extern "C" void sf_simt_load##size(uintptr_t address) {     \
    check<size, Access::read>(address, SHAPEFUZZ_CALL_SITE);  \
  }                                                           \
  extern "C" void sf_simt_store##size(uintptr_t address) {    \
    check<size, Access::write>(address, SHAPEFUZZ_CALL_SITE); \
  }
SHAPEFUZZ_CHECKS_OF_SIZE(1)
SHAPEFUZZ_CHECKS_OF_SIZE(2)
SHAPEFUZZ_CHECKS_OF_SIZE(4)
SHAPEFUZZ_CHECKS_OF_SIZE(8)
SHAPEFUZZ_CHECKS_OF_SIZE(16)

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void sf_simt_loadN(const void* address, size_t size) {
  take_turn_if_in_kernel();
  check_range(address, size, Access::read, SHAPEFUZZ_CALL_SITE);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void sf_simt_storeN(const void* address, size_t size) {
  take_turn_if_in_kernel();
  check_range(address, size, Access::write, SHAPEFUZZ_CALL_SITE);
}

extern "C" void* sf_simt_memmove(void* to, const void* from, size_t size) {
  take_turn_if_in_kernel();
  check_range(from, size, Access::read, SHAPEFUZZ_CALL_SITE);
  check_range(to, size, Access::write, SHAPEFUZZ_CALL_SITE);
  // A vector type's copy is common, and the library's function would check it all over again.
  constexpr size_t vector_size = 16;
  return size == vector_size ? std::memmove(to, from, vector_size) : std::memmove(to, from, size);
}

extern "C" [[gnu::alias("sf_simt_memmove")]] void* sf_simt_memcpy(void*, const void*, size_t);

extern "C" void* sf_simt_memset(void* to, int byte, size_t size) {
  take_turn_if_in_kernel();
  check_range(to, size, Access::write, SHAPEFUZZ_CALL_SITE);
  return std::memset(to, byte, size);
}

}  // namespace sf::simt
