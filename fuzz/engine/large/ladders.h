// Plans the very large cases of any generator, from how small cases of it respond to their sizes.
// bases.cpp chooses those small cases, ladders.cpp finds what can grow, and rungs.cpp grows it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/engine/large/large.h"

namespace sf::engine {

/// As `repair` in build.h.
using Rebuild = std::function<std::optional<Case>(const Node& draft)>;

/// One way to grow a small case: along an axis, a product of axes, or a list.
struct Ladder {
  struct Factor {
    Path path;
    /// 2 for the N of [N,N].
    int power = 1;
    int64_t hi = 0;
  };
  enum class Style : uint8_t {
    /// Constant values on as few axes as the bounds allow, for the largest counts.
    counts,
    /// A few distinct values on axes of like size, to show wrong places.
    places
  };

  /// Such as "L" or "B*L".
  std::string name;
  Node base;
  std::vector<Factor> factors;
  /// The array whose elements are counted. Without it, the product of the factors is.
  std::optional<Path> array;
  /// That count, over that product.
  double scale = 1;
  /// Arrays whose range grows with a factor, as that of indices and lengths does.
  std::vector<Path> indices;
  Style style = Style::counts;
};

/// The first is the generator's simplest case that has room to grow. Each of the others differs
/// from it in one choice, such as a dtype or a layout. Empty if there is none. `sample` is any case
/// of the generator, for when it discards the simplest.
std::vector<Node> very_large_bases(const Rebuild& rebuild,
                                   const std::function<std::optional<Case>()>& sample);

/// Products first, each in both styles.
std::vector<Ladder> ladders_from(const Node& base, const Rebuild& rebuild);

/// The count that a case aims at, to be well past 2^`limit`.
int64_t count_past(int limit);

/// With about `count` along the ladder, or as near as the bounds allow. Nothing if those keep it to
/// 2^`limit`.
std::optional<Node> draft_of(const Ladder& ladder, int limit, int64_t count);

/// How far along the ladder a recorded case is.
int64_t count_in(const Ladder& ladder, const Node& tree);

}  // namespace sf::engine
