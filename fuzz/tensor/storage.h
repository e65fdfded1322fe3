// The memory of an Array, between guard bytes.
#pragma once

#include <cstddef>

namespace sf {

class Storage {
 public:
  /// Zeroed, and aligned as LibTorch's own memory is.
  explicit Storage(size_t size);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  /// Whether a storage freed since the last call had its guards overwritten.
  static bool take_guard_hit();

 private:
  std::byte* block_;
  std::byte* data_;
  size_t size_;
};

}  // namespace sf
