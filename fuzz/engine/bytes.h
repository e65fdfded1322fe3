// A compact binary form for messages between processes and for libFuzzer's inputs.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "fuzz/engine/node.h"

namespace sf::engine {

class BytesError : public std::runtime_error {
 public:
  BytesError() : std::runtime_error("malformed bytes") {}
};

/// Writes values, or reads them back over the same variables. A struct takes part through one
/// function for both directions: `void transfer(Bytes& bytes, T& value) { bytes(value.a, ...); }`.
class Bytes {
 public:
  /// For writing.
  Bytes() = default;
  /// For reading, which throws BytesError on anything that writing cannot have made.
  explicit Bytes(std::string_view input) : input_(input), reading_(true) {}

  bool reading() const { return reading_; }
  bool at_end() const { return input_.empty(); }
  std::string take() { return std::move(output_); }

  template <class... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }

  /// A vector whose items `each` transfers.
  template <class T, class Each>
  void list(std::vector<T>& items, const Each& each) {
    constexpr int max_nesting = 256;
    if (++nesting_ > max_nesting) throw BytesError();
    const size_t count = length(items.size());
    for (size_t i = 0; i < count; ++i) each(reading_ ? items.emplace_back() : items[i]);
    --nesting_;
  }

 private:
  void varint(uint64_t& value);
  /// A length, which cannot exceed the bytes that are left.
  size_t length(size_t written);
  void one(std::string& text);

  template <class T>
  void one(T& value) {
    if constexpr (std::is_same_v<T, double>) {
      // Reversed, the round numbers are the short ones.
      uint64_t bits = __builtin_bswap64(std::bit_cast<uint64_t>(value));
      varint(bits);
      if (reading_) value = std::bit_cast<double>(__builtin_bswap64(bits));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      const auto wide = static_cast<int64_t>(value);
      uint64_t zigzag = (static_cast<uint64_t>(wide) << 1) ^ static_cast<uint64_t>(wide >> 63);
      varint(zigzag);
      if (reading_) value = static_cast<T>((zigzag >> 1) ^ (0 - (zigzag & 1)));
    } else {
      transfer(*this, value);
    }
  }

  template <class T>
  void one(std::vector<T>& items) {
    list(items, [this](T& item) { this->one(item); });
  }

  template <class T>
  void one(std::optional<T>& item) {
    bool present = item.has_value();
    one(present);
    if (present && reading_) item.emplace();
    if (item) one(*item);
  }

  template <class A, class B>
  void one(std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <class... Types>
  void one(std::variant<Types...>& item) {
    size_t index = item.index();
    one(index);
    if (index >= sizeof...(Types)) throw BytesError();
    size_t position = 0;
    if (reading_) ((position++ == index ? void(item.template emplace<Types>()) : void()), ...);
    std::visit([this](auto& value) { this->one(value); }, item);
  }

  std::string output_;
  std::string_view input_;
  bool reading_ = false;
  int nesting_ = 0;
};

void transfer(Bytes& bytes, Range& range);
void transfer(Bytes& bytes, Fill::Element& element);
void transfer(Bytes& bytes, Node& node);
void transfer(Bytes& bytes, Case& item);

template <class T>
std::string to_bytes(const T& value) {
  Bytes bytes;
  // Writing only reads the value.
  bytes(const_cast<T&>(value));
  return bytes.take();
}

template <class T>
T from_bytes(std::string_view input) {
  Bytes bytes(input);
  T value{};
  bytes(value);
  if (!bytes.at_end()) throw BytesError();
  return value;
}

/// A case as a fuzzer's input: its plain form, which outlives changes to the generator's bounds.
std::string to_fuzz_input(const Node& recorded);
/// The same after a line with the property's id, so that a crash file says whose it is.
std::string to_fuzz_input(const Node& recorded, std::string_view property);
/// A plain tree, or nothing for bytes of any other origin.
std::optional<Node> from_fuzz_input(std::string_view input);
/// Empty if the input names none.
std::string_view property_of_fuzz_input(std::string_view input);

}  // namespace sf::engine
