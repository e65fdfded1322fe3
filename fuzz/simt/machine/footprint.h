// The bytes of global memory that a piece of work touched, for finding races between streams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sf::simt {

struct Buffer;

struct Footprint {
  /// A write that leaves its bytes as they were is left out.
  enum Kind : uint8_t { read, write, atomic };
  struct Range {
    size_t begin;
    size_t end;
    /// The operation, in a kernel.
    uint32_t site = 0;

    bool operator==(const Range&) const = default;
  };

  Buffer* buffer;
  Kind kind;
  /// In order, and apart.
  std::vector<Range> ranges;

  bool operator==(const Footprint&) const = default;
};

}  // namespace sf::simt
