#include "fuzz/aten/simt_tensors.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/alloc_cpu.h>

#include <new>

#include <shapefuzz/device.h>

#include "fuzz/simt/runtime/streams.h"

namespace sf::aten {
namespace {

class SimtAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t size) override {
    void* data = nullptr;
    if (size > 0 && device_name() == "simt") {
      const std::scoped_lock lock(simt::device().mutex);
      const simt::Buffer* buffer = simt::allocate(size, simt::Residence::device_and_host);
      if (buffer == nullptr) throw std::bad_alloc();
      data = buffer->data;
    } else {
      data = c10::alloc_cpu(size);
    }
    return {data, data, release, c10::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }

  void copy_data(void* to, const void* from, size_t size) const override {
    default_copy_data(to, from, size);
  }

 private:
  static void release(void* data) {
    const std::scoped_lock lock(simt::device().mutex);
    simt::Buffer* buffer = simt::buffer_near(simt::address_of(data));
    buffer == nullptr ? c10::free_cpu(data) : simt::retire(*buffer);
  }
};

}  // namespace

void keep_tensors_in_simt_memory() {
  static SimtAllocator allocator;
  simt::runs_default_stream_at_once = true;
  c10::SetCPUAllocator(&allocator, /*priority=*/1);
}

}  // namespace sf::aten
