// shapefuzz's side, through the runner that users have.
#include <shapefuzz/expect.h>

#include "bench/peers/sides.h"
#include "fuzz/run/run.h"

namespace sf::bench {
namespace {

/// Notes the call at which a shrink last changed the shapes.
struct ShapeListener final : runner::Listener {
  void on_progress(std::string_view activity, int64_t count) override {
    if (activity == "shrinking") calls = count;
  }
  void on_shrunk_to(std::string_view /*shapes*/) override { calls_to_shape = calls; }

  int64_t calls = 0;
  int64_t calls_to_shape = 0;
};

std::optional<runner::Finding> find(Property property, int seed, int64_t cases, bool in_process,
                                    runner::Listener& listener) {
  property.id = "bench/peers/holds";
  const runner::RunOptions options{.settings = {.seed = static_cast<uint64_t>(seed),
                                                .cases = cases,
                                                .fail_fast = true,
                                                .explain_time = runner::Seconds(0),
                                                .in_process = in_process},
                                   .ids = {property.id}};
  runner::Result result = std::move(runner::run({&property, 1}, options, listener).results.at(0));
  if (is_undecided(result.status)) throw std::runtime_error(result.reason);
  if (result.findings.empty()) return std::nullopt;
  return std::move(result.findings[0]);
}

}  // namespace

Attempts run_shapefuzz(const Challenge& challenge, const Effort& effort) {
  const Property holds = property("", challenge.draw, [](const Counterexample& input) {
    if (input) fail("holds", *input);
  });
  Attempts attempts;
  for (int seed = 0; seed < effort.seeds; ++seed) {
    runner::Listener silent;
    const auto found = find(holds, seed, effort.cases, /*in_process=*/true, silent);
    attempts.push_back(
        found ? Attempt{found->failure.message, found->to_find.calls, found->calls_to_shrink}
              : Attempt{.to_find = effort.cases});
  }
  return attempts;
}

Attempts run_shapefuzz(const Fault& fault, const Effort& effort,
                       std::vector<engine::Node>& minima) {
  Attempts attempts;
  for (int seed = 0; seed < effort.seeds; ++seed) {
    ShapeListener shapes;
    const auto found =
        find(fault.faulty, seed, effort.cases, /*in_process=*/!fault.crashes, shapes);
    if (!found) {
      attempts.push_back({.to_find = effort.cases});
      continue;
    }
    std::unique_ptr<detail::Trial> trial;
    minima.push_back(engine::replay(runner::generator_of(fault.faulty, trial), found->tree)->tree);
    attempts.push_back({weight_of(minima.back()), found->to_find.calls, found->calls_to_shrink,
                        shapes.calls_to_shape});
  }
  return attempts;
}

void pass_with_shapefuzz(const Fault& fault, int64_t cases) {
  runner::Listener silent;
  if (find(fault.fixed, 0, cases, /*in_process=*/false, silent)) {
    throw std::runtime_error(fault.name + ": the fixed version fails");
  }
}

std::string weight_of(const engine::Node& tree) {
  int64_t weight = 0;
  visit(tree, [&](const engine::Node& node) {
    if (node.is_count()) weight += node.value;
    if (node.is_list()) weight += node.length();
  });
  return std::to_string(weight);
}

}  // namespace sf::bench
