// Makes the case that has given dims, as far as draws set them directly.
#pragma once

#include "fuzz/engine/edit.h"
#include "fuzz/explain/trials.h"

namespace sf::explain {

class DimSetter {
 public:
  struct Dim {
    /// `least` and `greatest` are `min_L` and `max_L`, of the draws or the array named `L`.
    enum class Role : uint8_t { draw, least, greatest };

    size_t position = 0;
    std::string draw;
    Role role = Role::draw;
    /// The widest that any case has had, since it may depend on earlier draws.
    engine::Range range;
    /// Whether a case's elements grow with it.
    bool is_size = false;
    /// Other dims that have always been equal to it, such as the named length of a list.
    std::vector<size_t> aliases;

    void set(Point& point, int64_t value) const;
    bool is_among(const std::vector<size_t>& dims) const;
  };

  DimSetter(const Trials& trials, Executor& executor);

  const std::vector<Dim>& dims() const { return dims_; }
  /// Learns ranges and aliases from a case.
  void observe(const engine::Case& item);
  /// The generator repairs what does not fit, so the result may have other dims than `wanted`.
  /// `tree` has the dims `from`.
  std::optional<engine::Case> build(engine::Node tree, const Point& from, const Point& wanted,
                                    int64_t max_elements);

 private:
  const Trials& trials_;
  Executor& executor_;
  std::vector<Dim> dims_;
};

/// Of an amount. A list is kept to a length that is quick to draw.
engine::Range range_of(const engine::Node& node);

/// Drafts of `tree` with two or three neighbouring sizes, or all, at one value. The smallest values
/// come first. A network may pass only once H and W are both large, which no change of one dim
/// reaches, and few random cases do.
std::vector<engine::Node> grown_together(const engine::Node& tree);

}  // namespace sf::explain
