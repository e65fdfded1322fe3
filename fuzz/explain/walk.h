// Random moves among points. They cost no call, and not even a case.
#pragma once

#include "fuzz/explain/dim_setter.h"

namespace sf::explain {

class Walk {
 public:
  using Goal = std::function<bool(const Point&)>;
  using Dim = DimSetter::Dim;

  Walk(const DimSetter& setter, engine::Random& random) : dims_(setter.dims()), random_(random) {}

  /// One at which code tends to break, or that stands in a relation to `value` or `another`.
  int64_t other_value(int64_t value, int64_t another, const engine::Range& range);

  /// Changes some of `dims` until `goal` holds. False, with no change, if it finds no way.
  bool reach(Point& point, const Goal& goal, const std::vector<size_t>& dims);
  /// The same by a step or two of one of them.
  bool step_to(Point& point, const Goal& goal, const std::vector<size_t>& dims);

  // For the next four, `goal` holds before and after.

  /// Changes any dims. `linked` are those that may have to follow.
  void roam(Point& point, const Goal& goal, const std::vector<size_t>& linked);
  /// Sets more than half of the sizes to 1.
  void squeeze(Point& point, const Goal& goal);
  /// Lowers sizes until their product is at most `volume`.
  void limit(Point& point, const Goal& goal, int64_t volume);
  /// Moves one of `dims` to where a single step more would leave the goal.
  void go_to_edge(Point& point, const Goal& goal, const std::vector<size_t>& dims);

  /// Gives each of `dims` a value from the first few hundred, or leaves it, whatever the goal.
  void scatter(Point& point, const std::vector<size_t>& dims);

 private:
  /// Null if none of them can be set.
  const Dim* one_among(const std::vector<size_t>& dims);
  void change(Point& point, const Dim& dim);
  bool step_until(Point& point, const Goal& goal, const Dim& dim, int64_t most_steps);

  const std::vector<Dim>& dims_;
  engine::Random& random_;
};

}  // namespace sf::explain
