// Arrays and numbers as expressions of C++ or Python.
#pragma once

#include <string>

#include "fuzz/report/reproducer.h"

namespace sf::report {

std::string number_code(double value, Language language);
std::string number_code(int64_t value, Language language);

/// A leaf with the array's dtype, shape, strides, offset and storage.
std::string tensor_code(const detail::InputRow& row, Language language, bool on_gpu);

}  // namespace sf::report
