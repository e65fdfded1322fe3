
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "fuzz/simt/memory.h"
#include "fuzz/simt/scheduler.h"

namespace sf::simt {

/// The start of what the compiler emits for a variable under -femulated-tls.
struct Descriptor {
  size_t size;
  size_t alignment;
};

void* thread_local_address(const Descriptor* descriptor) asm("__emutls_get_address");
/// compile.sh sends a kernel's calls of the above here.
void* shared_address(const Descriptor* descriptor) asm("sf_simt_shared_address");

namespace {

/// Nothing defines an `extern __shared__` array, so its descriptor is a weak symbol of value 0,
/// which code that counts from its own address takes for the program's start.
bool is_dynamic(const Descriptor* descriptor) {
  return descriptor == nullptr || site_of(descriptor) == 0;
}

/// On the host it is an ordinary `thread_local`, which works if a simt file defines it.
void* address_on_host(const Descriptor* descriptor) {
  if (!is_dynamic(descriptor)) return thread_local_address(descriptor);
  std::fputs(
      "simt: host code in a CUDA file cannot use another library's thread_local, as "
      "std::call_once does; move it to a .cpp file\n",
      stderr);
  std::abort();
}

/// CUDA allows a shared variable only an empty constructor, so its guard says that it has run.
void* constructor_has_run() {
  static constexpr char guard = 1;
  return const_cast<char*>(&guard);
}

void count_static_bytes(Block& block, size_t size, Site site) {
  block.static_shared_bytes += size;
  const size_t dynamic = grid.launch.dynamic_shared_bytes;
  if (block.static_shared_bytes <= limits::shared_bytes &&
      block.static_shared_bytes + dynamic <= grid.shared_limit) {
    return;
  }
  stop({cause::invalid_launch,
        fmt::format("too much shared memory: {} static and {} dynamic bytes",
                    block.static_shared_bytes, dynamic),
        {{"launched", grid.launch_site}, step_of("used", running_thread->id, site)}});
}

[[gnu::noinline]] void* first_use(Block& block, const Descriptor* key, Site site) {
  const RuntimeCall call;
  const size_t size = key != nullptr ? key->size : grid.launch.dynamic_shared_bytes;
  if (key != nullptr) count_static_bytes(block, size, site);
  for (SharedVariable& variable : block.shared) {
    if (variable.key != key) continue;
    variable.used = block.start;
    return std::memset(variable.data, poison_byte, size);
  }
  void* data = allocate(size, Space::shared);
  if (data == nullptr) stop({cause::unsupported, "simt has no room for another buffer"});
  block.shared.push_back({.key = key, .data = data, .used = block.start});
  return data;
}

}  // namespace

void* shared_address(const Descriptor* descriptor) {
  if (checked_thread == nullptr) return address_on_host(descriptor);
  Block& block = *running_thread->block;
  const Descriptor* key = is_dynamic(descriptor) ? nullptr : descriptor;
  if (key != nullptr && key->alignment == 1) return constructor_has_run();
  for (const SharedVariable& variable : block.shared) {
    if (variable.key == key && variable.used == block.start) return variable.data;
  }
  return first_use(block, key, SHAPEFUZZ_CALL_SITE);
}

void release_shared_memory(Block& block) {
  for (const SharedVariable& variable : block.shared) release(variable.data);
  block.shared.clear();
}

}  // namespace sf::simt
