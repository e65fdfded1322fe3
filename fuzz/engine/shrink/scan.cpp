// The search for the least value of one size, where larger ones do not all fail.
#include <algorithm>
#include <array>
#include <bit>

#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

class SizeScan {
 public:
  SizeScan(Search& search, Path path)
      : search_(search),
        path_(std::move(path)),
        lowest_(simplest_value(Kind::size, search.at(path_).range)) {}

  void run() {
    constexpr int64_t always_tried = 32;
    if (attempt_upwards(lowest_, lowest_ + always_tried) || size() <= lowest_ + always_tried)
      return;
    const int64_t before = size();
    const bool has_threshold = fails_above(1);
    // A size that fails now and then, as with rounding, follows no rule that could save a call.
    if (!has_threshold && !fails_above(longest_period()) && is_quick_to_run(search_) &&
        attempt_upwards(lowest_, lowest_ + 1024)) {
      return;
    }
    step_down_by_periods();
    divide();
    attempt_upwards(std::max(lowest_, size() - (has_threshold ? 8 : 64)), size());
    // The rule that seemed to hold does not.
    if (size() < before && !fails_above(1))
      attempt_upwards(lowest_, lowest_ + (is_quick_to_run(search_) ? default_max_size : 64));
  }

 private:
  int64_t size() const { return search_.at(path_).value; }

  bool attempt(int64_t lower) {
    const Edit edit = with_value(path_, lower);
    return attempt_shape(search_, edit) ||
           (contents_of(search_) == Contents::intricate && is_quick_to_run(search_) &&
            (search_.attempt(both(refill(0), edit)) ||
             search_.attempt(both(keep_contents, edit), /*needs_contents=*/true)));
  }

  /// Stops at the first that fails, which is the least.
  bool attempt_upwards(int64_t first, int64_t end) {
    for (int64_t lower = first; lower < std::min(end, size()); ++lower) {
      if (attempt(lower)) return true;
    }
    return false;
  }

  /// Whether the sizes one, two and three steps up fail too.
  bool fails_above(int64_t step) {
    if (step == 0 || step > room_above() / 3) return false;
    return std::ranges::all_of(std::array{1, 2, 3}, [&](int64_t steps) {
      return search_.fails_too(
          both(likely_contents(search_), with_value(path_, size() + (steps * step))));
    });
  }

  int64_t room_above() const { return search_.at(path_).range.hi - size(); }

  /// A step by a power of two keeps a failure that repeats with any smaller one.
  int64_t longest_period() const {
    const int64_t most = std::min({size() - 1, room_above() / 3, int64_t{1024}});
    return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(most)));
  }

  void step_down_by_periods() {
    for (int64_t period = 2; period <= size() - lowest_; period += period < 8 ? 1 : period) {
      const int64_t lower = size() - period;
      if (!attempt(lower)) continue;
      const int64_t first = lowest_ + ((lower - lowest_) % period) - period;
      bisect(0, (lower - first) / period, [&](uint64_t periods) {
        return attempt(first + (static_cast<int64_t>(periods) * period));
      });
    }
  }

  /// Keeps a failure that needs a divisor, however large.
  void divide() {
    for (const int64_t divisor : {2, 3, 5, 7}) {
      while (size() / divisor >= lowest_ && attempt(size() / divisor)) {
      }
    }
  }

  Search& search_;
  Path path_;
  int64_t lowest_;
};

}  // namespace

void scan_sizes(Search& search) {
  search.for_each(is_open_size, [&](const Path& path) { SizeScan(search, path).run(); });
}

}  // namespace sf::engine
