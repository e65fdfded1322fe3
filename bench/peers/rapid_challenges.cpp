// The challenges' inputs as plain RapidCheck draws them.
#include <limits>
#include <map>

#include "bench/peers/rapid_run.h"

namespace sf::bench {
namespace {

constexpr int64_t highest = std::numeric_limits<int32_t>::max();

rc::Gen<int64_t> any_integer() { return rc::gen::cast<int64_t>(rc::gen::arbitrary<int32_t>()); }

/// Its length is at most RapidCheck's size, which is at most 100.
rc::Gen<Integers> list_of(rc::Gen<int64_t> item) {
  return rc::gen::container<Integers>(std::move(item));
}

/// Smaller than the default, which would be 2,500 elements on average.
rc::Gen<Lists> lists_of(rc::Gen<int64_t> item) {
  return rc::gen::scale(0.25, rc::gen::container<Lists>(list_of(std::move(item))));
}

rc::Gen<Term> terms(int depth) {
  return rc::gen::exec([=] {
    const int64_t op = depth == 0 ? 0 : *between(0, 2);
    if (op == 0) return Term{.number = *any_integer()};
    return Term{.op = op == 1 ? '+' : '/', .children = {*terms(depth - 1), *terms(depth - 1)}};
  });
}

rc::Gen<Heap> heaps(int64_t least, int64_t room) {
  return rc::gen::exec([=] {
    if (room == 0 || !*rc::gen::arbitrary<bool>()) return Heap{};
    const int64_t value = *between(least, highest);
    return Heap{value, {*heaps(value, room / 2), *heaps(value, room / 2)}};
  });
}

Counterexample bound5() {
  const rc::Gen<int64_t> item = rc::gen::cast<int64_t>(rc::gen::arbitrary<int16_t>());
  const rc::Gen<Integers> bounded = rc::gen::suchThat(
      rc::gen::resize(10, list_of(rc::gen::resize(rc::kNominalSize, item))),
      [](const Integers& items) { return challenge::sum_in_16_bits(items) < 256; });
  return challenge::bound5(*rc::gen::container<Lists>(5, bounded));
}

Counterexample length_list() {
  const auto count = static_cast<size_t>(*between(1, 100));
  return challenge::length_list(*rc::gen::container<Integers>(count, between(0, 1000)));
}

Counterexample deletion() {
  const Integers items = *list_of(any_integer());
  return challenge::deletion(items, *between(0, 10));
}

RapidProperty difference(int64_t least, int64_t most) {
  return [=] {
    const auto [a, b] = *rc::gen::pair(rc::gen::positive<int32_t>(), rc::gen::positive<int32_t>());
    return challenge::difference(a, b, least, most);
  };
}

}  // namespace

Attempts run_rapidcheck(const Challenge& challenge, const Effort& effort) {
  const std::map<std::string, RapidProperty> properties = {
      {"reverse", [] { return challenge::reverse(*list_of(any_integer())); }},
      {"bound5", bound5},
      {"large_union", [] { return challenge::large_union(*lists_of(any_integer())); }},
      {"calculator", [] { return challenge::calculator(*terms(5)); }},
      {"length_list", length_list},
      {"coupling", [] { return challenge::coupling(*list_of(between(0, 10))); }},
      {"deletion", deletion},
      {"distinct", [] { return challenge::distinct(*list_of(any_integer())); }},
      {"nested_lists", [] { return challenge::nested_lists(*lists_of(between(0, 0))); }},
      {"binheap", [] { return challenge::binheap(*heaps(0, 20)); }},
      {"difference_0", difference(0, 0)},
      {"difference_small", difference(1, 4)},
      {"difference_1", difference(1, 1)},
  };
  return run_rapidcheck(properties.at(challenge.name), effort);
}

}  // namespace sf::bench
