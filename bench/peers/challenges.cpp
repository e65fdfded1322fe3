// The challenges' inputs as shapefuzz draws them.
#include "bench/peers/challenges.h"

#include <limits>

namespace sf::bench {
namespace {

constexpr int64_t lowest = std::numeric_limits<int32_t>::min();
constexpr int64_t highest = std::numeric_limits<int32_t>::max();
constexpr int64_t longest = 100;

Integers integers(Source& src, std::string_view name, int64_t lo = lowest, int64_t hi = highest,
                  int64_t most = longest) {
  return src.list(name, 0, most, [=](Source& item) { return item.integer("", lo, hi); });
}

Lists lists(Source& src, int64_t lo, int64_t hi) {
  return src.list("lists", 0, longest, [=](Source& one) { return integers(one, "", lo, hi); });
}

Term term(Source& src) {
  const size_t op = src.choice("op", {"number", "add", "divide"});
  if (op == 0) return {.number = src.integer("number", lowest, highest)};
  return {.op = op == 1 ? '+' : '/',
          .children = {src.group("left", term), src.group("right", term)}};
}

Heap heap(Source& src, std::string_view name, int64_t least, int64_t room) {
  if (room == 0) return {};
  const auto node = [&](Source& part) {
    const int64_t value = part.integer("value", least, highest);
    return Heap{value, {heap(part, "left", value, room / 2), heap(part, "right", value, room / 2)}};
  };
  return src.option(name, node).value_or(Heap{});
}

Counterexample bound5(Source& src) {
  return challenge::bound5(
      src.list("lists", 5, 5, [](Source& one) { return integers(one, "", -32768, 32767, 10); }));
}

Counterexample length_list(Source& src) {
  const int64_t count = src.integer("n", 1, longest);
  return challenge::length_list(
      src.list("items", count, count, [](Source& item) { return item.integer("", 0, 1000); }));
}

Counterexample deletion(Source& src) {
  const Integers items = integers(src, "items");
  return challenge::deletion(items, src.integer("index", 0, 10));
}

auto difference(int64_t least, int64_t most) {
  return [=](Source& src) {
    const int64_t a = src.integer("a", 1, highest);
    return challenge::difference(a, src.integer("b", 1, highest), least, most);
  };
}

}  // namespace

const std::vector<Challenge>& challenges() {
  static const std::vector<Challenge> all = {
      {"reverse",
       {"[0, 1]"},
       [](Source& src) { return challenge::reverse(integers(src, "items")); }},
      {"bound5", {"[[], [], [], [-32768], [-1]]"}, bound5},
      {"large_union",
       {"[[0, 1, -1, 2, -2]]"},
       [](Source& src) { return challenge::large_union(lists(src, lowest, highest)); }},
      {"calculator", {"(0/(0+0))"}, [](Source& src) { return challenge::calculator(term(src)); }},
      {"length_list", {"[900]"}, length_list},
      {"coupling",
       {"[1, 0]"},
       [](Source& src) { return challenge::coupling(integers(src, "items", 0, 10)); }},
      {"deletion", {"([0, 0], 0)"}, deletion},
      {"distinct",
       {"[0, 1, -1]", "[0, 1, 2]"},
       [](Source& src) { return challenge::distinct(integers(src, "items")); }},
      {"nested_lists",
       {"[11]"},
       [](Source& src) { return challenge::nested_lists(lists(src, 0, 0)); }},
      {"binheap",
       {"[0, 0, 0, 1]"},
       [](Source& src) { return challenge::binheap(heap(src, "heap", 0, 20)); }},
      {"difference_0", {"(10, 10)"}, difference(0, 0)},
      {"difference_small", {"(10, 6)"}, difference(1, 4)},
      {"difference_1", {"(10, 9)"}, difference(1, 1)},
  };
  return all;
}

}  // namespace sf::bench
