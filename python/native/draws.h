// What a generator that is written in Python draws from.
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include <shapefuzz/detail/call.h>
#include <shapefuzz/source.h>

namespace sf::python {

/// Python may keep it for longer than the Source lives.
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

}  // namespace sf::python
