// How a kernel turns an argument down. Messages read "pad: sample 2 has shape [4,33] but ...".
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include <shapefuzz/kernel/view.h>

namespace sf::kernel {

/// "[3,46]"
std::string to_string(Sizes sizes);

template <class Part>
void append_text(std::string& text, const Part& part) {
  if constexpr (std::is_same_v<Part, Type>) {
    text += name_of(part);
  } else if constexpr (std::is_arithmetic_v<Part>) {
    text += std::to_string(part);
  } else if constexpr (std::is_convertible_v<Part, std::string_view>) {
    text += part;
  } else {
    text += to_string(Sizes(part.data(), part.size()));
  }
}

/// Throws std::invalid_argument. A part is text, a number, a Type or a list of sizes.
template <class... Parts>
[[noreturn, gnu::noinline, gnu::cold]] void refuse(std::string_view call, const Parts&... parts) {
  std::string message = std::string(call) + ": ";
  (append_text(message, parts), ...);
  throw std::invalid_argument(message);
}

/// Refuses a view whose strides are negative or do not match its sizes, or whose data is missing
/// or misaligned. `index` numbers it within a list.
void require_valid(std::string_view call, std::string_view name, const View& view,
                   int64_t index = -1);

/// The same, and it must have this type and shape.
void require_shape(std::string_view call, std::string_view name, const View& view, Type type,
                   Sizes sizes);

/// The same, and it must be contiguous.
void require_output(std::string_view call, std::string_view name, const View& view, Type type,
                    Sizes sizes);

}  // namespace sf::kernel
