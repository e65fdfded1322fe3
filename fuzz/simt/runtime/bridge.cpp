// What python/_shapefuzz_simt calls, beside CUDA's own API.
#include <cstring>

#include "fuzz/simt/runtime/kernels.h"

namespace sf::simt {
namespace {

/// From the address, the element's bytes, the rank, the shape and the strides.
View take_view(const char* name, const int64_t*& numbers) {
  const int64_t* shape = numbers + 3;
  const int64_t rank = numbers[2];
  const View view{name,
                  static_cast<uintptr_t>(numbers[0]),
                  numbers[1],
                  {shape, shape + rank},
                  {shape + rank, shape + (2 * rank)}};
  numbers = shape + (2 * rank);
  return view;
}

}  // namespace

SHAPEFUZZ_EXPORT void shapefuzz_simt_serve_torch() { serves_torch = true; }
SHAPEFUZZ_EXPORT const char* shapefuzz_simt_message() { return device().message.c_str(); }
SHAPEFUZZ_EXPORT Error shapefuzz_simt_lacks(const char* what) { return lacks(what); }
SHAPEFUZZ_EXPORT bool shapefuzz_simt_is_sampled() { return device().is_sampled; }

/// Where the host finds a device address's bytes.
SHAPEFUZZ_EXPORT const void* shapefuzz_simt_host_address(uintptr_t address) {
  const std::scoped_lock lock(device().mutex);
  const Buffer* buffer = buffer_near(address);
  return buffer == nullptr ? pointer_to(address) : buffer->data + (address - buffer->start);
}

/// Reports then call the tensor's buffer by this name, or with none by the argument that it is.
SHAPEFUZZ_EXPORT void shapefuzz_simt_name_tensor(const char* name, const int64_t* numbers) {
  const std::scoped_lock lock(device().mutex);
  View view = take_view(name, numbers);
  if (Buffer* buffer = buffer_near(view.address)) buffer->view = std::move(view);
}

/// Before one of torch's operators runs on the host. For each of `count` tensors, `numbers` has
/// the address, the bytes, and whether they are written.
SHAPEFUZZ_EXPORT Error shapefuzz_simt_begin_operator(const char* name, StreamHandle stream,
                                                     bool makes_host_wait, const int64_t* numbers,
                                                     size_t count) {
  return api([&] {
    enqueue(stream, [&](const Turn& turn) {
      for (const int64_t* one = numbers; one != numbers + (3 * count); one += 3) {
        Buffer* buffer = buffer_near(one[0]);
        if (buffer == nullptr) continue;
        const size_t begin = one[0] - buffer->start;
        const Footprint::Kind kind = one[2] != 0 ? Footprint::write : Footprint::read;
        note_footprint(turn, {buffer, kind, {{begin, begin + one[1]}}}, name);
      }
    });
    makes_host_wait ? finish(mark_of(stream)) : run_early(mark_of(stream));
    return fault_status();
  });
}

/// `numbers` are the grid, the threads, the shared bytes, whether it is cooperative, and the bytes
/// of the arguments. Then comes a view for each line of `names`.
SHAPEFUZZ_EXPORT Error shapefuzz_simt_launch(Kernel* kernel, StreamHandle stream,
                                             const int64_t* numbers, const std::byte* arguments,
                                             const char* names, const char* configuration) {
  return api([&] {
    const auto size = [&](int index) {
      return static_cast<uint32_t>(std::min<uint64_t>(numbers[index], UINT32_MAX));
    };
    Launch launch{.grid = {size(0), size(1), size(2)},
                  .block = {size(3)},
                  .dynamic_shared_bytes = size(4),
                  .arguments = {arguments, arguments + size(6)},
                  .configuration = configuration};
    launch.is_in_lockstep = true;
    const bool is_cooperative = numbers[5] != 0;
    // Triton's versions append different numbers of null pointers.
    launch.arguments.resize(program_of(*kernel).argument_bytes);
    kernel->shared_allowance = launch.dynamic_shared_bytes;
    numbers += 7;
    for (const char* end = nullptr; (end = std::strchr(names, '\n')) != nullptr; names = end + 1) {
      launch.views.push_back(take_view(std::string(names, end).c_str(), numbers));
    }
    return submit(*kernel, std::move(launch), stream, is_cooperative);
  });
}

}  // namespace sf::simt
