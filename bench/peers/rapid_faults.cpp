// The tensor faults' inputs as plain RapidCheck draws them: sizes and a seed.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randn.h>

#include <map>
#include <numeric>

#include "bench/peers/fault_checks.h"
#include "bench/peers/forked.h"
#include "bench/peers/rapid_run.h"

namespace sf::bench {
namespace {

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

Attempts run_rapidcheck(const Fault& fault, const Effort& effort) {
  return run_rapidcheck(property_of(fault, true), effort);
}

void pass_with_rapidcheck(const Fault& fault, int64_t cases) {
  if (!run_rapidcheck(property_of(fault, false), {1, cases})[0].smallest.empty()) {
    throw std::runtime_error(fault.name + ": the fixed version fails");
  }
}

}  // namespace sf::bench
