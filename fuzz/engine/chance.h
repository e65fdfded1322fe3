// Random draws that favour what breaks tensor code: small cases, edges and coincidences.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "fuzz/engine/fill.h"
#include "fuzz/engine/random.h"

namespace sf::engine {

/// The draws of one case.
class Chance {
 public:
  /// Case `index` of the run seeded by `seed`. The size budget grows with the index.
  Chance(uint64_t seed, int64_t index);

  /// See Source::reach_bounds. Returns the most array elements that the case should then hold.
  int64_t reach_bounds();
  /// See Source::favour_long_list.
  void favour_long_list();

  int64_t size(const Range& range);
  int64_t length(const Range& range);
  int64_t rank(const Range& range);
  int64_t integer(const Range& range);
  double real(const Range& range);
  bool feature(std::string_view name);
  int64_t choice(std::string_view name, int64_t count);
  int64_t reference(std::string_view name, int64_t count);
  std::vector<int64_t> permutation(std::string_view name, int64_t count);
  Fill fill(const Shape& shape, const Range& range);
  /// A value for one element of an array.
  Number element(const Range& range);

  /// Whether a structure nested this deep should stop growing.
  bool too_deep(size_t depth) const { return depth > max_depth_; }

  /// The most array elements that the case should hold.
  int64_t max_elements() const { return (4 * budget_) + (int64_t{1} << 14); }
  /// The product of the sizes drawn so far, which later sizes leave room for.
  int64_t volume() const { return volume_; }
  void set_volume(int64_t volume) { volume_ = volume; }

  Random& random() { return random_; }

 private:
  /// The last few values of a kind, to draw coincidences from.
  class Recent {
   public:
    void add(int64_t value) { values_.at(count_++ % values_.size()) = value; }
    bool empty() const { return count_ == 0; }
    int64_t any(Random& random) const {
      return values_.at(random.below(std::min(count_, values_.size())));
    }

   private:
    std::array<int64_t, 8> values_{};
    size_t count_ = 0;
  };

  /// A number in 0..99 that is the same for `name` throughout the case.
  int case_roll(std::string_view name, uint64_t aspect = 0) const;
  /// In a case that reaches its bounds, mostly a value in the upper two thirds of a stated range.
  std::optional<int64_t> near_bound(const Range& range);
  int64_t up_to(int64_t lo, int64_t top);
  int64_t log_uniform(int64_t lo, int64_t hi);

  Random random_;
  uint64_t salt_;
  int64_t index_;
  /// The most elements of the next list, if that is to be long.
  int64_t long_list_ = 0;
  int64_t budget_ = 0;
  int64_t volume_ = 1;
  size_t max_depth_ = 0;
  /// The percentage of features that are switched on in this case.
  int percent_enabled_ = 0;
  bool wants_long_axes_ = false;
  bool may_reach_bounds_ = false;
  bool reaches_bounds_ = false;
  Recent sizes_;
  Recent integers_;
};

}  // namespace sf::engine
