// Our generators as RapidCheck generators.
#pragma once

#include <rapidcheck.h>

#include <functional>
#include <optional>
#include <type_traits>

#include <shapefuzz/source.h>

namespace sf {

namespace detail {

/// Runs the generator over one case again.
using Rerun = std::function<void(const std::function<void(Source&)>&)>;

rc::Shrinkable<Rerun> shrinkable_case(const std::function<void(Source&)>& generator,
                                      const rc::Random& random, int size);

}  // namespace detail

/// An `rc::Gen` of what `generate(source)` returns. RapidCheck's own walk over its shrinks tries
/// the very cases that our shrinker would, so it reaches the same minimum.
///
///     rc::check([] { const Batch batch = *sf::as_gen(draw_batch); RC_ASSERT(...); });
template <class Generate>
auto as_gen(Generate generate) {
  using Value = std::invoke_result_t<Generate, Source&>;
  return rc::Gen<Value>([generate](const rc::Random& random, int size) {
    auto cases =
        detail::shrinkable_case([generate](Source& source) { generate(source); }, random, size);
    return rc::shrinkable::map(std::move(cases), [generate](const detail::Rerun& rerun) {
      std::optional<Value> value;
      rerun([&](Source& source) { value.emplace(generate(source)); });
      if (!value) throw rc::GenerationFailure("the generator discards a case that it has made");
      return std::move(*value);
    });
  });
}

}  // namespace sf
