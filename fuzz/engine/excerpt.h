// Keeps a message short, whatever input it quotes.
#pragma once

#include <string>
#include <string_view>

namespace sf::engine {

inline constexpr size_t longest_message = 2000;

/// The text itself, or its two ends if it is longer than `most` bytes.
inline std::string excerpt(std::string_view text, size_t most = 160) {
  if (text.size() <= most) return std::string(text);
  const auto start_of_character = [&](size_t index) {
    while (index > 0 && (static_cast<unsigned char>(text[index]) & 0xc0U) == 0x80U) --index;
    return index;
  };
  const std::string_view head = text.substr(0, start_of_character(most / 2));
  size_t tail = text.size() - (most / 2);
  // Bytes that are not UTF-8 may have no start anywhere near.
  if (tail - start_of_character(tail) < 4) tail = start_of_character(tail);
  return std::string(head) + "[... " + std::to_string(tail - head.size()) + " more bytes ...]" +
         std::string(text.substr(tail));
}

}  // namespace sf::engine
