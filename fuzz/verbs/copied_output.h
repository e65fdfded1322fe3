// A copy of what children print, which still reaches standard output as it comes.
#pragma once

#include <functional>
#include <string_view>

namespace sf::verbs {

/// Gives `on_line` each line that goes to standard output during `work`, from another thread.
void with_copied_output(const std::function<void()>& work,
                        const std::function<void(std::string_view)>& on_line);

}  // namespace sf::verbs
