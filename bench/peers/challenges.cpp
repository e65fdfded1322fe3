// When each challenge fails, as python/challenges.py also says, and how shapefuzz draws its input.
#include "bench/peers/challenges.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

namespace sf::bench::challenge {
namespace {

template <class Input>
Counterexample shown_if(bool fails, const Input& input) {
  return fails ? Counterexample(fmt::format("{}", input)) : std::nullopt;
}

std::string text_of(const Term& term) {
  if (term.op == 0) return std::to_string(term.number);
  return fmt::format("({}{}{})", text_of(term.children[0]), term.op, text_of(term.children[1]));
}

bool has_literal_zero_divisor(const Term& term) {
  if (term.op == '/' && term.children[1].op == 0 && term.children[1].number == 0) return true;
  return std::ranges::any_of(term.children, has_literal_zero_divisor);
}

/// Nothing for a division by zero. Quotients round down, as in Python.
std::optional<int64_t> value_of(const Term& term) {
  if (term.op == 0) return term.number;
  const auto left = value_of(term.children[0]);
  const auto right = value_of(term.children[1]);
  if (!left || !right || (term.op == '/' && *right == 0)) return std::nullopt;
  if (term.op == '+') return *left + *right;
  return (*left / *right) - (*left % *right != 0 && (*left < 0) != (*right < 0) ? 1 : 0);
}

Heap merged(const Heap& a, const Heap& b) {
  if (!a.value || !b.value) return a.value ? a : b;
  if (*b.value < *a.value) return merged(b, a);
  return {a.value, {merged(a.children[1], b), a.children[0]}};
}

void append_right_first(const Heap& heap, Integers& values) {
  if (!heap.value) return;
  values.push_back(*heap.value);
  append_right_first(heap.children[1], values);
  append_right_first(heap.children[0], values);
}

}  // namespace

int64_t sum_in_16_bits(const Integers& items) {
  return static_cast<int16_t>(std::reduce(items.begin(), items.end()));
}

Counterexample reverse(const Integers& items) {
  return shown_if(!std::equal(items.begin(), items.end(), items.rbegin()), items);
}

Counterexample bound5(Lists lists) {
  Integers sums;
  for (const Integers& items : lists) sums.push_back(sum_in_16_bits(items));
  assume(std::ranges::max(sums) < 256);
  // Which of the five holds which value makes no difference.
  std::ranges::sort(lists);
  return shown_if(sum_in_16_bits(sums) >= 1280, lists);
}

Counterexample large_union(const Lists& lists) {
  std::set<int64_t> all;
  for (const Integers& items : lists) all.insert(items.begin(), items.end());
  return shown_if(all.size() >= 5, lists);
}

Counterexample calculator(const Term& term) {
  assume(!has_literal_zero_divisor(term));
  return value_of(term) ? std::nullopt : Counterexample(text_of(term));
}

Counterexample length_list(const Integers& items) {
  return shown_if(std::ranges::max(items) >= 900, items);
}

Counterexample coupling(const Integers& items) {
  assume(std::ranges::all_of(items, [&](int64_t item) { return item < std::ssize(items); }));
  bool has_pair = false;
  for (int64_t i = 0; i < std::ssize(items); ++i) has_pair |= items[i] != i && items[items[i]] == i;
  return shown_if(has_pair, items);
}

Counterexample deletion(const Integers& items, int64_t index) {
  assume(index < std::ssize(items));
  return shown_if(std::ranges::count(items, items[index]) > 1, std::tie(items, index));
}

Counterexample distinct(const Integers& items) {
  return shown_if(std::set(items.begin(), items.end()).size() >= 3, items);
}

Counterexample nested_lists(const Lists& lists) {
  Integers lengths;
  for (const Integers& items : lists) lengths.push_back(std::ssize(items));
  return shown_if(std::reduce(lengths.begin(), lengths.end()) > 10, lengths);
}

Counterexample binheap(const Heap& heap) {
  if (!heap.value) return std::nullopt;
  Integers values = {*heap.value};
  append_right_first(merged(heap.children[0], heap.children[1]), values);
  const bool fails = !std::ranges::is_sorted(values);
  std::ranges::sort(values);
  return shown_if(fails, values);
}

Counterexample difference(int64_t a, int64_t b, int64_t least, int64_t most) {
  return shown_if(a >= 10 && least <= std::abs(a - b) && std::abs(a - b) <= most, std::pair(a, b));
}

}  // namespace sf::bench::challenge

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
