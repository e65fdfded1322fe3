// The contest in passing cases a second, on the fixed versions of the faults.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "bench/peers/contests.h"

namespace sf::bench {
namespace {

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
