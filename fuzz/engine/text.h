// Text that people type, and how a message answers it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sf::engine {

/// In lower case, and for torch's name of a dtype ours: "f32" for "torch.Float32". `float` and
/// `int` stay as they are, since torch and NumPy disagree about them.
std::string usual_spelling(std::string_view word);

/// Without blanks at either end. Text from a web page has no-break spaces.
std::string_view trimmed(std::string_view text);
/// The first position from `position` on that is neither in a blank nor in a `#` comment.
size_t past_blanks(std::string_view text, size_t position);

/// The way out for an unknown name: `did you mean "shape"?` if one of `known` is near, else a list
/// of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

inline constexpr size_t longest_message = 2000;

/// The text itself, or its two ends if it is longer than `most` bytes.
std::string excerpt(std::string_view text, size_t most = 160);

}  // namespace sf::engine
