// Plain RapidCheck's side. It draws a tensor fault's input as sizes and a seed.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randn.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <limits>
#include <map>
#include <numeric>

#include "bench/peers/fault_checks.h"
#include "bench/peers/sides.h"
#include "fuzz/engine/drawer.h"

namespace sf::bench::rapid {
namespace {

/// Draws with `*generator`.
using RapidProperty = std::function<Counterexample()>;

/// Grows from `lo` towards `hi` with RapidCheck's size, and shrinks back.
rc::Gen<int64_t> between(int64_t lo, int64_t hi) { return rc::gen::inRange(lo, hi + 1); }

/// Counts the calls of each seed.
Attempts run(const RapidProperty& property, const Effort& effort) {
  Attempts attempts;
  for (int seed = 0; seed < effort.seeds; ++seed) {
    Attempt& attempt = attempts.emplace_back();
    const auto counted = [&] {
      Counterexample input;
      try {
        input = property();
      } catch (const engine::Discard&) {
        RC_DISCARD("a precondition");
      }
      ++(attempt.smallest.empty() ? attempt.to_find : attempt.to_shrink);
      if (input) attempt.smallest = *input;
      return !input;
    };
    // Its size climbs over a whole run, so it gets runs of its default length, one after another.
    rc::detail::TestParams parameters;
    rc::detail::TestListenerAdapter silent;
    const int64_t runs = (effort.cases + parameters.maxSuccess - 1) / parameters.maxSuccess;
    for (int64_t run = 0; run < runs && attempt.smallest.empty(); ++run) {
      parameters.seed = (seed * runs) + run;
      rc::detail::checkTestable(counted, rc::detail::TestMetadata(), parameters, silent);
    }
  }
  return attempts;
}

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

RapidProperty property_of(const Challenge& challenge) {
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
  return properties.at(challenge.name);
}

struct Drawn {
  /// As `weight_of`.
  int64_t weight = 0;
  /// Makes the tensors and checks them.
  std::function<bool(bool faulty)> check;
};

int64_t up_to(int64_t highest) { return *between(1, highest); }

Drawn stack() {
  const Integers lengths = *rc::gen::resize(
      16, rc::gen::nonEmpty(
              rc::gen::container<Integers>(rc::gen::resize(rc::kNominalSize, between(1, 64)))));
  return {std::reduce(lengths.begin(), lengths.end(), std::ssize(lengths)), [=](bool faulty) {
            std::vector<at::Tensor> samples;
            samples.reserve(lengths.size());
            for (const int64_t length : lengths) samples.push_back(at::randn({3, length}));
            return fault::stack(faulty, samples);
          }};
}

Drawn iou() {
  const Integers shape = {up_to(4), up_to(4), up_to(16), up_to(16)};
  const bool channels_last = *rc::gen::arbitrary<bool>();
  return {std::reduce(shape.begin(), shape.end()), [=](bool faulty) {
            return fault::iou(faulty, at::rand(shape), at::rand(shape), channels_last);
          }};
}

Drawn leaves() {
  const int64_t batch = up_to(16);
  const int64_t joints = up_to(24);
  Integers parents = {-1};
  while (std::ssize(parents) < joints) parents.push_back(up_to(std::ssize(parents)) - 1);
  return {batch + joints, [=](bool faulty) {
            const int64_t count = std::ssize(fault::leaves_of(parents));
            return fault::leaves(faulty, parents, at::randn({batch, joints, 3, 3}),
                                 at::randn({batch, count, 3, 3}));
          }};
}

Drawn adam() {
  const int64_t size = up_to(256);
  return {size, [=](bool faulty) { return fault::adam(faulty, at::randn({size})); }};
}

Drawn cross() {
  const int64_t rows = up_to(256);
  return {rows, [=](bool faulty) {
            return fault::cross(faulty, at::randn({rows, 3}), at::randn({rows, 3}));
          }};
}

Drawn on_rows(bool (*check)(bool, const at::Tensor&)) {
  const Integers shape = {up_to(8), up_to(512)};
  return {shape[0] + shape[1], [=](bool faulty) { return check(faulty, at::randn(shape)); }};
}

Drawn overflow() {
  const int64_t classes = up_to(64);
  const int64_t count = up_to(256);
  return {classes + count, [=](bool faulty) {
            const auto labels = [&] { return at::randint(classes, {count}, at::kByte); };
            return fault::overflow(faulty, classes, labels(), labels());
          }};
}

RapidProperty property_of(const Fault& fault, bool faulty) {
  const std::map<std::string, Drawn (*)()> draws = {
      {"stack", stack},       {"iou", iou},
      {"leaves", leaves},     {"adam", adam},
      {"cross", cross},       {"tail", [] { return on_rows(fault::tail); }},
      {"overflow", overflow}, {"abort", [] { return on_rows(fault::abort); }}};
  return [draw = draws.at(fault.name), crashes = fault.crashes, faulty] {
    const Drawn drawn = draw();
    at::Generator generator = at::detail::getDefaultCPUGenerator();
    generator.set_current_seed(*rc::gen::noShrink(rc::gen::arbitrary<uint32_t>()));
    const auto holds = [&] { return fault::holds([&] { return drawn.check(faulty); }); };
    // RapidCheck dies with its process, so a crash needs a fork for each case.
    const bool passed = crashes ? forked(holds) == 1 : holds();
    return passed ? std::nullopt : Counterexample(std::to_string(drawn.weight));
  };
}

}  // namespace
}  // namespace sf::bench::rapid

namespace sf::bench {

Attempts run_rapidcheck(const Challenge& challenge, const Effort& effort) {
  return rapid::run(rapid::property_of(challenge), effort);
}

Attempts run_rapidcheck(const Fault& fault, const Effort& effort) {
  return rapid::run(rapid::property_of(fault, true), effort);
}

void pass_with_rapidcheck(const Fault& fault, int64_t cases) {
  if (!rapid::run(rapid::property_of(fault, false), {1, cases})[0].smallest.empty()) {
    throw std::runtime_error(fault.name + ": the fixed version fails");
  }
}

}  // namespace sf::bench
