// A program that builds the inputs of a case with torch alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <shapefuzz/property.h>

namespace sf::report {

enum class Language : uint8_t { cpp, python };

/// `title` becomes its first comment. Every byte of each tensor's storage is as in the case, also
/// between and before the elements.
std::string reproducer(const std::vector<detail::InputRow>& rows, std::string_view title,
                       Language language, bool on_gpu);

}  // namespace sf::report
