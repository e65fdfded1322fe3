// A generator with every kind of draw, for trees of unknown origin.
#pragma once

#include "fuzz/engine/build.h"
#include "fuzz/engine/plain.h"
#include "tests/parsers/require.h"

namespace sf::test {

inline void draw_every_kind(Source& src) {
  const DType dtype = src.pick("dtype", std::vector{f32, i64, f16, u8, boolean});
  src.flag("flag");
  src.real("real", -1e300, 1e300);
  src.option("option", [](Source& part) { return part.integer("", INT64_MIN, INT64_MAX); });
  src.list("list", 0, 8, [&](Source& part) {
    part.earlier("parent");
    const Shape shape = part.shape("shape", 0, 3, 0, 6);
    const Layout layout = part.layout("layout", std::ssize(shape), Overlap::yes);
    return part.array("values", dtype, shape, Values::any(), layout);
  });
}

/// A case that we store must replay as itself.
inline void require_replayable(const engine::Generator& generator, const engine::Case& made) {
  const auto again = engine::replay(generator, engine::to_plain(made.tree));
  require(again && again->dims == made.dims && hash_of(again->tree) == hash_of(made.tree),
          "a stored case replays as another");
}

}  // namespace sf::test
