// The contests in finding and shrinking, which count calls.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/peers/contests.h"
#include "bench/peers/enumerate.h"
#include "bench/peers/forked.h"
#include "fuzz/corpus/case_file.h"
#include "fuzz/engine/order.h"
#include "fuzz/engine/plain.h"
#include "fuzz/property/trial.h"

namespace sf::bench {
namespace {

struct Score {
  int seeds = 0;
  int found = 0;
  int at_minimum = 0;
  /// The median. A seed that finds nothing counts with all its calls.
  double to_find = 0;
  /// The mean, over the seeds that found the fault.
  double to_shrink = 0;
};

double median(std::vector<double> values) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

Score score_of(const Attempts& attempts, const std::vector<std::string>& smallest) {
  Score score{.seeds = static_cast<int>(attempts.size())};
  std::vector<double> to_find;
  for (const Attempt& attempt : attempts) {
    to_find.push_back(static_cast<double>(attempt.to_find));
    score.found += attempt.smallest.empty() ? 0 : 1;
    score.at_minimum += static_cast<int>(std::ranges::count(smallest, attempt.smallest));
    score.to_shrink += static_cast<double>(attempt.to_shrink);
  }
  score.to_find = median(to_find);
  score.to_shrink = score.found > 0 ? score.to_shrink / score.found : NAN;
  return score;
}

void print_heading(std::string_view title) {
  fmt::print("{:<18}{:>32}{:>32}{:>32}\n{:<18}", title, "shapefuzz", "Hypothesis", "RapidCheck",
             "");
  for (int side = 0; side < 3; ++side) {
    fmt::print("{:>11}{:>6}{:>6}{:>9}", "minimum", "found", "find", "shrink");
  }
  fmt::print("\n");
}

void print_line(std::string_view name, const std::array<Score, 3>& scores) {
  fmt::print("{:<18}", name);
  for (const Score& score : scores) {
    if (score.seeds == 0) continue;
    fmt::print("{:>11}{:>6}{:>6.0f}{:>9.1f}", fmt::format("{}/{}", score.at_minimum, score.seeds),
               score.found, score.to_find, score.to_shrink);
  }
  fmt::print("\n");
  std::fflush(stdout);
}

template <class Problem>
std::vector<Attempts> hypothesis_on(const std::vector<Problem>& problems, const Effort& effort) {
  if (effort.seeds == 0) return std::vector<Attempts>(problems.size());
  std::vector<std::string> names;
  names.reserve(problems.size());
  for (const Problem& problem : problems) names.push_back(problem.name);
  return run_hypothesis(names, effort);
}

Row at_least(std::string name, double value, double goal, std::string unit, std::string remark) {
  return {std::move(name), value, std::move(unit), goal, value >= goal, std::move(remark)};
}

/// How many smaller cases there are; nothing unless all pass.
std::optional<int64_t> prove_minimum(const Property& property, const engine::Node& minimum) {
  return forked([&] {
    std::unique_ptr<detail::Trial> trial;
    int64_t count = 0;
    for_each_case_below(runner::generator_of(property, trial), minimum, [&](const auto& item) {
      ++count;
      if (runner::judge(std::move(trial)).outcome != runner::Outcome::fail) return;
      throw std::runtime_error("a smaller case fails: " + runner::tree_text(to_plain(item.tree)));
    });
    return count;
  });
}

}  // namespace

std::vector<Row> shrink_challenges(const Plan& plan) {
  if (plan.challenges.empty()) return {};
  const std::vector<Attempts> hypothesis = hypothesis_on(plan.challenges, plan.peers);
  print_heading("challenge");
  int always_at_minimum = 0;
  int in_fewer_calls = 0;
  std::string lost;
  for (size_t index = 0; index < plan.challenges.size(); ++index) {
    const Challenge& one = plan.challenges[index];
    const Score own = score_of(run_shapefuzz(one, plan.own), one.smallest);
    const Score peer = score_of(hypothesis[index], one.smallest);
    print_line(one.name, {own, peer, score_of(run_rapidcheck(one, plan.peers), one.smallest)});
    always_at_minimum += own.at_minimum == own.seeds ? 1 : 0;
    if (own.to_shrink < peer.to_shrink) {
      ++in_fewer_calls;
    } else {
      lost += (lost.empty() ? "not on " : ", ") + one.name;
    }
  }
  fmt::print("\n");
  const auto count = static_cast<double>(plan.challenges.size());
  std::vector<Row> rows = {
      at_least("challenges/minimum", always_at_minimum, count, "", "reached on every seed")};
  if (plan.peers.seeds > 0) {
    rows.push_back(at_least("challenges/fewer_calls_than_hypothesis", in_fewer_calls,
                            std::floor(count * 11 / 13), "", lost));
  }
  return rows;
}

std::vector<Row> find_faults(const Plan& plan) {
  if (plan.faults.empty()) return {};
  const std::vector<Attempts> hypothesis = hypothesis_on(plan.faults, plan.peers);
  print_heading("fault");
  std::vector<Row> rows;
  for (size_t index = 0; index < plan.faults.size(); ++index) {
    const Fault& one = plan.faults[index];
    std::vector<engine::Node> minima;
    const Attempts attempts = run_shapefuzz(one, plan.own, minima);
    if (minima.empty()) throw std::runtime_error(one.name + ": no seed found it");
    const engine::Node& least = *std::ranges::min_element(minima, {}, engine::complexity);
    const std::vector<std::string> smallest = {weight_of(least)};
    const Score own = score_of(attempts, smallest);
    const Score peer = score_of(hypothesis[index], smallest);
    print_line(one.name, {own, peer, score_of(run_rapidcheck(one, plan.peers), smallest)});

    const std::optional<int64_t> below = prove_minimum(one.faulty, least);
    const auto reached = std::ranges::count(minima, hash_of(least), engine::hash_of);
    rows.push_back(
        at_least(one.name + "/true_minimum", below ? static_cast<double>(reached) : 0, own.seeds,
                 "seeds", below ? fmt::format("all {} smaller cases pass", *below) : "not proved"));
    if (peer.seeds > 0 && (one.name == "cross" || one.name == "tail")) {
      rows.push_back(at_least(one.name + "/found_sooner", peer.to_find / own.to_find, 3, "x",
                              "than Hypothesis, in median calls"));
    }
  }
  fmt::print("\n");
  return rows;
}

}  // namespace sf::bench
