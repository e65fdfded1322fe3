// The ways in which people type one thing.
#pragma once

#include <string>
#include <string_view>

namespace sf::engine {

/// In lower case, and for torch's name of a dtype ours: "f32" for "torch.Float32". `float` and
/// `int` stay as they are, since torch and NumPy disagree about them.
std::string usual_spelling(std::string_view word);

/// The bytes of the blank that starts `text`, or 0. Text from a web page has no-break spaces.
size_t blank_length(std::string_view text);
/// Without blanks at either end.
std::string_view trimmed(std::string_view text);
/// The first position from `position` on that is neither in a blank nor in a `#` comment.
size_t past_blanks(std::string_view text, size_t position);

}  // namespace sf::engine
