// The calls to find and to shrink, and the passing cases a second once a fault is fixed.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <system_error>

#include "bench/peers/enumerate.h"
#include "bench/peers/sides.h"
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
  double to_shape = 0;
};

Score score_of(const Attempts& attempts, const std::vector<std::string>& smallest) {
  Score score{.seeds = static_cast<int>(attempts.size())};
  std::vector<double> to_find;
  for (const Attempt& attempt : attempts) {
    to_find.push_back(static_cast<double>(attempt.to_find));
    score.found += attempt.smallest.empty() ? 0 : 1;
    score.at_minimum += static_cast<int>(std::ranges::count(smallest, attempt.smallest));
    score.to_shrink += static_cast<double>(attempt.to_shrink);
    score.to_shape += static_cast<double>(attempt.to_shape.value_or(0));
  }
  score.to_find = to_find.empty() ? NAN : median_of(to_find);
  score.to_shrink = score.found > 0 ? score.to_shrink / score.found : NAN;
  score.to_shape = score.found > 0 ? score.to_shape / score.found : NAN;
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

Row at_most(std::string name, double value, double goal, std::string remark) {
  return {std::move(name), value, "calls", goal, value <= goal, std::move(remark)};
}

/// Hypothesis is the goal only where it always gets there.
Row calls_to_shape(const std::string& name, const Score& own, const Score& peer) {
  if (peer.seeds == 0 || peer.at_minimum < peer.seeds)
    return {.name = name + "/calls_to_shape", .value = own.to_shape, .unit = "calls"};
  // Its first case is always the simplest, which a shrink needs one call to try.
  return at_most(name + "/calls_to_shape", own.to_shape, std::max(peer.to_shape, 1.0),
                 fmt::format("Hypothesis takes {:.1f}", peer.to_shape));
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

/// With that of the workers, so that a second core gives no side an advantage.
double cpu_seconds() {
  double total = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      total += static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
    }
  }
  return total;
}

double rate_of(void (*pass)(const Fault&, int64_t), const Fault& fault, int64_t cases) {
  const double start = cpu_seconds();
  pass(fault, cases);
  return static_cast<double>(cases) / (cpu_seconds() - start);
}

}  // namespace

std::optional<int64_t> forked(const std::function<int64_t()>& work) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  int64_t result = 0;
  if (child == 0) {
    try {
      result = work();
      _exit(write(ends[1], &result, sizeof result) < 0 ? 1 : 0);
    } catch (const std::exception& error) {
      std::cerr << "bench: " << error.what() << '\n';
      _exit(1);
    }
  }
  close(ends[1]);
  const bool answered = read(ends[0], &result, sizeof result) == sizeof result;
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return answered ? std::optional(result) : std::nullopt;
}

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
  double all_calls = 0;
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
    rows.push_back(calls_to_shape(one.name, own, peer));
    all_calls += own.to_shrink;
    if (peer.seeds > 0 && (one.name == "cross" || one.name == "tail")) {
      rows.push_back(at_least(one.name + "/found_sooner", peer.to_find / own.to_find, 3, "x",
                              "than Hypothesis, in median calls"));
    }
  }
  if (plan.faults.size() == faults().size())
    rows.push_back(at_most("faults/calls_to_shrink", all_calls, 237, "the sum of the means"));
  fmt::print("\n");
  return rows;
}

std::vector<Row> time_passing_cases(const Plan& plan) {
  if (plan.faults.empty() || plan.passing_cases == 0) return {};
  const std::vector<PythonRates> all = python_rates(plan.faults, plan.passing_cases);
  constexpr auto layout = "{:<18}{:>16}{:>16}{:>18}{:>16}{:>18}\n";
  fmt::print(layout, "passing cases/s", "shapefuzz C++", "RapidCheck", "shapefuzz Python",
             "Hypothesis", "bare Python loop");
  std::vector<Row> rows;
  for (size_t index = 0; index < plan.faults.size(); ++index) {
    const Fault& one = plan.faults[index];
    const PythonRates& python = all[index];
    const double own = rate_of(pass_with_shapefuzz, one, 50 * plan.passing_cases);
    const double rapidcheck =
        rate_of(pass_with_rapidcheck, one, (one.crashes ? 1 : 20) * plan.passing_cases);
    fmt::print(layout, one.name, std::lround(own), std::lround(rapidcheck),
               std::lround(python.shapefuzz), std::lround(python.hypothesis),
               std::lround(python.bare));
    const auto add = [&](const char* language, double rate, double goal, std::string remark) {
      const double times = rate / python.hypothesis;
      rows.push_back({fmt::format("{}/rate_from_{}", one.name, language), times, "x", goal,
                      times >= goal, std::move(remark)});
    };
    add("cpp", own, 30, "Hypothesis");
    add("python", python.shapefuzz, std::min(8.0, 0.7 * python.bare / python.hypothesis),
        fmt::format("Hypothesis; {:.0f}% of a bare loop", 100 * python.shapefuzz / python.bare));
  }
  fmt::print("\n");
  return rows;
}

}  // namespace sf::bench
