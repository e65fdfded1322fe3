// Copies and fills.
#include <cstring>

#include <shapefuzz/simt.h>

#include "fuzz/simt/runtime/kernels.h"

namespace sf::simt {
namespace {

// NOLINTNEXTLINE(performance-enum-size)
enum CopyKind : int { host_to_host, host_to_device, device_to_host, device_to_device };

struct Rows {
  size_t width;
  size_t count = 1;

  size_t extent(size_t pitch) const { return ((count - 1) * pitch) + width; }
};

/// One side of a copy.
struct Side {
  std::byte* data;
  size_t pitch;
  /// Null for pageable memory.
  Buffer* buffer;

  bool is_pageable() const { return buffer == nullptr; }
  bool is_hosts() const { return is_pageable() || buffer->is_hosts(); }
};

/// With sparse memory, it would fill gigabytes with values that do not matter.
bool is_left_out(const Side& to, Rows rows) {
  return is_memory_sparse && !to.is_pageable() && rows.extent(to.pitch) > size_t{64} << 20;
}

void note_rows(const Turn& turn, const Side& side, Rows rows, Footprint::Kind kind) {
  if (side.is_pageable()) return;
  Footprint footprint{side.buffer, kind};
  for (size_t row = 0; row < rows.count; ++row) {
    const size_t begin = side.data - side.buffer->data + (row * side.pitch);
    footprint.ranges.push_back({begin, begin + rows.width});
  }
  note_footprint(turn, std::move(footprint),
                 serves_torch ? "a copy or an operator of torch" : "a copy or a fill");
}

Side side_of(std::string_view verb, const void* pointer, size_t pitch, Rows rows,
             bool is_on_device) {
  const uintptr_t address = address_of(pointer);
  Buffer* buffer = buffer_near(address);
  if (buffer == nullptr && !is_on_device)
    return {static_cast<std::byte*>(pointer_to(address)), pitch, nullptr};
  if (buffer == nullptr || !buffer->is_live() || !buffer->holds(address, rows.extent(pitch))) {
    Fault fault = bad_access(verb, address, rows.extent(pitch));
    fault.steps.push_back({"asked of the runtime, in a copy or a fill"});
    throw std::move(fault);
  }
  return {buffer->data + (address - buffer->start), pitch, buffer};
}

void copy_rows(const Turn& turn, const Side& to, const Side& from, Rows rows) {
  bool changes = false;
  for (size_t row = 0; row < rows.count; ++row) {
    std::byte* target = to.data + (row * to.pitch);
    const std::byte* source = from.data + (row * from.pitch);
    changes = changes || (!to.is_pageable() && std::memcmp(target, source, rows.width) != 0);
    std::memmove(target, source, rows.width);
  }
  note_rows(turn, from, rows, Footprint::read);
  if (changes) note_rows(turn, to, rows, Footprint::write);
}

/// With no stream, the call is a synchronous one.
Error copy(void* to_pointer, size_t to_pitch, const void* from_pointer, size_t from_pitch,
           Rows rows, int kind, std::optional<StreamHandle> stream) {
  return api([&] {
    if (rows.width == 0 || rows.count == 0) return success;
    if (rows.width > to_pitch || rows.width > from_pitch) return invalid_value;
    Side from = side_of("read", from_pointer, from_pitch, rows,
                        kind == device_to_host || kind == device_to_device);
    const Side to = side_of("write", to_pointer, to_pitch, rows,
                            kind == host_to_device || kind == device_to_device);
    if (is_left_out(to, rows)) return success;
    const bool waits = stream ? to.is_pageable() || kind == host_to_host
                              : kind != device_to_device && (to.is_hosts() || from.is_hosts());
    std::shared_ptr<std::vector<std::byte>> staged;
    if (from.is_pageable() && !waits) {
      ++counts.pageable_uploads;
      staged =
          std::make_shared<std::vector<std::byte>>(from.data, from.data + rows.extent(from_pitch));
      from.data = staged->data();
    }
    enqueue(stream.value_or(nullptr),
            [to, from, rows, staged](const Turn& turn) { copy_rows(turn, to, from, rows); });
    if (!waits) return success;
    ++counts.host_synchronisations;
    finish(mark_of(stream.value_or(nullptr)));
    return fault_status();
  });
}

Error fill(void* pointer, size_t pitch, int byte, Rows rows, StreamHandle stream) {
  return api([&] {
    if (rows.width == 0 || rows.count == 0) return success;
    const Side to = side_of("write", pointer, pitch, rows, true);
    if (is_left_out(to, rows)) return success;
    enqueue(stream, [=](const Turn& turn) {
      std::vector row(rows.width, static_cast<std::byte>(byte));
      copy_rows(turn, to, {row.data(), 0, nullptr}, rows);
    });
    return success;
  });
}

Error copy_symbol(const void* symbol, size_t offset, void* other, size_t size, bool is_to_symbol,
                  std::optional<StreamHandle> stream) {
  return api([&] {
    const Buffer* variable = variable_for(symbol);
    if (variable == nullptr) return invalid_symbol;
    void* place = pointer_to(variable->start + offset);
    constexpr int by_the_addresses = 4;
    return copy(is_to_symbol ? place : other, size, is_to_symbol ? other : place, size, {size},
                by_the_addresses, stream);
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

SHAPEFUZZ_EXPORT Error cudaMemcpy(void* to, const void* from, size_t size, int kind) {
  return copy(to, size, from, size, {size}, kind, std::nullopt);
}
SHAPEFUZZ_EXPORT Error cuMemcpyHtoD_v2(void* to, const void* from, size_t size) {
  return cudaMemcpy(to, from, size, host_to_device);
}
SHAPEFUZZ_EXPORT Error cuMemcpyDtoH_v2(void* to, const void* from, size_t size) {
  return cudaMemcpy(to, from, size, device_to_host);
}
SHAPEFUZZ_EXPORT Error cudaMemcpyAsync(void* to, const void* from, size_t size, int kind,
                                       StreamHandle stream) {
  return copy(to, size, from, size, {size}, kind, stream);
}
SHAPEFUZZ_EXPORT Error cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                    size_t width, size_t height, int kind) {
  return copy(to, to_pitch, from, from_pitch, {width, height}, kind, std::nullopt);
}
SHAPEFUZZ_EXPORT Error cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                                         size_t from_pitch, size_t width, size_t height, int kind,
                                         StreamHandle stream) {
  return copy(to, to_pitch, from, from_pitch, {width, height}, kind, stream);
}
SHAPEFUZZ_EXPORT Error cudaMemcpyToSymbol(const void* symbol, void* from, size_t size,
                                          size_t offset) {
  return copy_symbol(symbol, offset, from, size, true, std::nullopt);
}
SHAPEFUZZ_EXPORT Error cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size,
                                            size_t offset) {
  return copy_symbol(symbol, offset, to, size, false, std::nullopt);
}
SHAPEFUZZ_EXPORT Error cudaMemcpyToSymbolAsync(const void* symbol, void* from, size_t size,
                                               size_t offset, int /*kind*/, StreamHandle stream) {
  return copy_symbol(symbol, offset, from, size, true, stream);
}
SHAPEFUZZ_EXPORT Error cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size,
                                                 size_t offset, int /*kind*/, StreamHandle stream) {
  return copy_symbol(symbol, offset, to, size, false, stream);
}

SHAPEFUZZ_EXPORT Error cudaMemsetAsync(void* to, int byte, size_t size, StreamHandle stream) {
  return fill(to, size, byte, {size}, stream);
}
SHAPEFUZZ_EXPORT Error cudaMemset(void* to, int byte, size_t size) {
  const Error error = fill(to, size, byte, {size}, nullptr);
  const Buffer* buffer = buffer_near(address_of(to));
  // For memory that the host sees, the call waits.
  if (error != success || buffer == nullptr || !buffer->is_hosts()) return error;
  return api([] {
    finish(mark_of(nullptr));
    return success;
  });
}
SHAPEFUZZ_EXPORT Error cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return fill(to, pitch, byte, {width, height}, nullptr);
}
SHAPEFUZZ_EXPORT Error cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width,
                                         size_t height, StreamHandle stream) {
  return fill(to, pitch, byte, {width, height}, stream);
}

// NOLINTEND(readability-identifier-naming)

SHAPEFUZZ_ALIAS(cudaMemcpy, _ptds);
SHAPEFUZZ_ALIAS(cudaMemcpyAsync, _ptsz);
SHAPEFUZZ_ALIAS(cudaMemcpy2D, _ptds);
SHAPEFUZZ_ALIAS(cudaMemcpy2DAsync, _ptsz);
SHAPEFUZZ_ALIAS(cudaMemcpyToSymbol, _ptds);
SHAPEFUZZ_ALIAS(cudaMemcpyFromSymbol, _ptds);
SHAPEFUZZ_ALIAS(cudaMemset, _ptds);
SHAPEFUZZ_ALIAS(cudaMemsetAsync, _ptsz);

}  // namespace sf::simt
