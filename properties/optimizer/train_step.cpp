#include "properties/optimizer/train_step.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <shapefuzz/expect.h>

namespace sf::training {
namespace {

constexpr int64_t fewest_steps = 3;
/// For a parameter that only some steps use, and for gradients that are summed over several.
constexpr int64_t most_steps = 16;

double largest(const Array& array) {
  double most = 0;
  if (!array.defined()) return most;
  for (const double value : array.reals()) most = std::max(most, std::abs(value));
  return most;
}

struct History {
  std::string name;
  bool had_gradient = false;
  /// One that is more than rounding, such as a bias before a normalisation gets.
  bool had_clear_gradient = false;
  bool has_moved = false;
  bool has_just_moved = false;
};

void expect_finite_in(std::string_view label, int64_t step, const std::string& what,
                      const Array& array) {
  try {
    expect_finite(label, array);
  } catch (const Mismatch& wrong) {
    fail(label, fmt::format("in step {}, {}: {}", step, what, wrong.message));
  }
}

void observe(const Seen& seen, int64_t step, History& history) {
  expect_finite_in("parameter", step, seen.name, seen.after);
  if (history.has_just_moved && largest(seen.left_over) > 0) {
    fail("stale_gradient",
         fmt::format("in step {}, the gradient of {} is added to the one that the last "
                     "step used; is zero_grad missing?",
                     step, seen.name));
  }
  const double noise = std::sqrt(epsilon_of(seen.before.dtype())) * largest(seen.before);
  history.name = seen.name;
  history.had_gradient |= seen.gradient.defined();
  history.had_clear_gradient |= largest(seen.gradient) > noise;
  history.has_just_moved = seen.before.reals() != seen.after.reals();
  history.has_moved |= history.has_just_moved;
}

void trains(int64_t seed, const Target& target) {
  const std::function<Step()> take_step = target(seed);
  std::vector<History> histories;
  for (int64_t number = 1; number <= most_steps; ++number) {
    const Step step = take_step();
    if (step.parameters.empty()) fail("no_parameters", "no parameter requires a gradient");
    expect_finite_in("loss", number, "the loss", step.loss);
    histories.resize(step.parameters.size());
    for (size_t index = 0; index < histories.size(); ++index)
      observe(step.parameters[index], number, histories[index]);
    const auto is_trained = [](const History& history) {
      return history.had_gradient && history.has_moved;
    };
    if (number >= fewest_steps && std::ranges::all_of(histories, is_trained)) return;
  }
  for (const History& history : histories) {
    if (!history.had_gradient) {
      fail("no_gradient", fmt::format("{} gets no gradient in {} steps", history.name, most_steps));
    }
    if (history.had_clear_gradient && !history.has_moved) {
      fail("no_move",
           fmt::format(
               "{} gets a gradient, but does not move in {} steps; does the optimizer hold it?",
               history.name, most_steps));
    }
  }
}

}  // namespace
}  // namespace sf::training

namespace sf {

Contract train_step(const training::Target& target) {
  Contract contract;
  contract.add(
      "trains",
      [](Source& src) {
        return src.group("model",
                         [](Source& model) { return model.integer("seed", 0, INT32_MAX); });
      },
      training::trains, target, /*cost=*/100);
  return contract;
}

}  // namespace sf
