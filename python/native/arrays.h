// Arrays, options and draws as Python sees them.
#pragma once

#include <string>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/detail/call.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/source.h>

#include "fuzz/engine/text.h"
#include "python/native/errors.h"

namespace sf::python {

// None stands for an undefined array.
py::object to_python(const Array& array);
py::list to_python(const std::vector<Array>& arrays);
Array array_of(const py::handle& array);
std::vector<Array> arrays_of(const py::handle& arrays);

/// From its name. Throws ValueError, with a suggestion.
DType dtype_of(const py::handle& name);
std::vector<DType> dtypes_of(const py::handle& names);

/// The position of `name` among `names`. Throws ValueError, which names `keyword`.
size_t position_of(std::string_view keyword, const py::handle& name,
                   const std::vector<std::string>& names);

/// The enumerator called `name`, of those from the first to `last`.
template <class Enum>
Enum named(std::string_view keyword, const py::handle& name, Enum last) {
  std::vector<std::string> names;
  for (int value = 0; value <= static_cast<int>(last); ++value)
    names.emplace_back(name_of(static_cast<Enum>(value)));
  return static_cast<Enum>(position_of(keyword, name, names));
}

/// What a Python generator draws from. Python may keep it for longer than the Source lives.
struct Draws {
  Source* source = nullptr;
  /// If asked for: the arrays and reals that were drawn, before anything wrote to them.
  std::optional<detail::Arguments> values;

  Source& get() const {
    if (source == nullptr)
      throw std::logic_error("a Source can be drawn from only while its generator runs");
    return *source;
  }
};

/// The relative and the absolute one.
using Tolerances = std::optional<std::pair<double, double>>;
std::optional<Tolerance> tolerance_of(const Tolerances& pair);

/// Of an executor such as that of shapefuzz/_function.py.
detail::Function function_of(const py::object& execute);

}  // namespace sf::python
