#pragma once

#include <functional>
#include <utility>

#include "fuzz/engine/shrink/search.h"

namespace sf::engine {

/// Up to this many values are each worth some calls. More, if all are needed, are a count or a sum.
inline constexpr int64_t few_elements = 32;

/// The array at one place in the tree. Its values cannot change its own shape or place.
class ArraySearch {
 public:
  ArraySearch(Search& search, Path path) : search_(search), path_(std::move(path)) {}

  const Fill& fill() const { return *search_.at(path_).fill; }
  int64_t overrides() const { return std::ssize(fill().set); }
  bool attempt(const std::function<void(Fill&)>& change) {
    return search_.attempt_at(path_, [&](Node& node) { edit_fill(node, change); });
  }
  bool fails_too(const std::function<void(Fill&)>& change) {
    return search_.fails_too(edit_at(path_, [&](Node& node) { edit_fill(node, change); }));
  }

 private:
  Search& search_;
  Path path_;
};

}  // namespace sf::engine
