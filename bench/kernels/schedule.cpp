#include "bench/kernels/schedule.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "bench/baseline.h"
#include "bench/kernels/bandwidth.h"

namespace sf::bench {
namespace {

/// The most that an item may cost beside one at a neighbouring size.
constexpr double cliff_limit = 1.5;
/// The most that ten times the input may cost. It has room for data that outgrows a cache.
constexpr double tenfold_limit = 15;
/// A GPU at 3 TB/s moves this in 45 us. With less, the microseconds of a launch decide a goal.
constexpr int64_t least_bytes_for_gpu_bandwidth = int64_t{128} << 20;

std::array<int64_t, 4> sizes_of(const Sweep& sweep) {
  return {sweep.size - 1, sweep.size, sweep.size + 1, 10 * sweep.size};
}

std::string name_at(const Sweep& sweep, int64_t size) {
  return fmt::format("sweep/{}/{}", sweep.name, size);
}

std::optional<Estimate> seconds_of(const Timings& timings, const std::string& name) {
  const auto found = timings.seconds.find(name);
  return found == timings.seconds.end() ? std::nullopt : std::optional(found->second);
}

Row row_of(std::string name, Estimate estimate, double scale, std::string unit) {
  Row row{.name = std::move(name), .value = estimate.value * scale, .unit = std::move(unit)};
  if (estimate.noise > 0) row.noise = estimate.noise;
  return row;
}

Row at_least(Row row, std::optional<double> goal, std::string remark) {
  row.goal = goal;
  row.met = !goal || row.value >= *goal;
  row.remark = std::move(remark);
  return row;
}

Row at_most(Row row, double goal, std::string remark) {
  row.goal = goal;
  row.met = row.value <= goal;
  row.remark = std::move(remark);
  return row;
}

std::optional<Estimate> speed_of(const Traffic& traffic, const Timings& timings) {
  if (!timings.device_seconds.contains(traffic.name)) return std::nullopt;
  return Estimate{static_cast<double>(traffic.bytes)} / timings.device_seconds.at(traffic.name);
}

std::optional<Estimate> bandwidth_of(const Timings& timings) {
  std::optional<Estimate> best;
  for (const Traffic& traffic : traffic_patterns()) {
    const std::optional<Estimate> speed = speed_of(traffic, timings);
    if (speed && (!best || speed->value > best->value)) best = speed;
  }
  return best;
}

void add_sweep_rows(const Sweep& sweep, const Timings& timings, std::vector<Row>& rows) {
  const std::optional<Estimate> base = seconds_of(timings, name_at(sweep, sweep.size));
  for (const int64_t size : sizes_of(sweep)) {
    const std::string name = name_at(sweep, size);
    const std::optional<Estimate> seconds = seconds_of(timings, name);
    if (!seconds) continue;
    if (size == sweep.size || !base) {
      rows.push_back(row_of(name, *seconds, 1e3, "ms"));
    } else if (size > sweep.size + 1) {
      rows.push_back(at_most(row_of(name, *seconds / *base, 1, "cost"), tenfold_limit,
                             fmt::format("times the time at {}", sweep.size)));
    } else {
      // The power of two may itself be the slow one, as where its rows collide in a cache.
      const double scale = static_cast<double>(sweep.size) / static_cast<double>(size);
      Row row = at_most(row_of(name, *seconds / *base, scale, "cost"), cliff_limit,
                        fmt::format("times an item's at {}", sweep.size));
      row.met = row.met && row.value >= 1 / cliff_limit;
      if (!row.met) row.remark += "; a cliff";
      rows.push_back(row);
    }
  }
}

}  // namespace

Schedule::Schedule(bool is_gpu, bool check_only) : is_gpu_(is_gpu) {
  for (const Traffic& traffic : traffic_patterns()) {
    register_entry(traffic.name, traffic.prepare, check_only);
  }
  for (const Workload& workload : whole_suite().workloads) {
    if (workload.is_for_gpu && !is_gpu && !check_only) continue;
    const auto add_entry = [&](const char* name, Entry Contest::* entry) {
      const auto prepare = [this, &workload, entry] { return contest_of(workload).*entry; };
      register_entry(workload.name + name, prepare, check_only);
    };
    add_entry("/fused", &Contest::fused);
    add_entry("/usual", &Contest::usual);
    add_entry("/best", &Contest::best);
    if (workload.on_cpu.copy || workload.on_gpu.copy) add_entry("/copy", &Contest::copy);
  }
  for (const Sweep& sweep : whole_suite().sweeps) {
    for (const int64_t size : sizes_of(sweep)) {
      register_entry(
          name_at(sweep, size), [&sweep, size] { return sweep.prepare(size); }, check_only);
    }
  }
}

const Contest& Schedule::contest_of(const Workload& workload) {
  if (!contests_.contains(workload.name)) contests_.emplace(workload.name, workload.prepare());
  const Contest& contest = contests_.at(workload.name);
  if (workload.on_gpu.bandwidth && contest.bytes < least_bytes_for_gpu_bandwidth) {
    throw std::logic_error(
        fmt::format("a goal for a GPU's bandwidth needs {} MiB, and this moves {}",
                    least_bytes_for_gpu_bandwidth >> 20, contest.bytes >> 20));
  }
  return contest;
}

void Schedule::add_workload_rows(const Workload& workload, const Timings& timings,
                                 std::vector<Row>& rows) const {
  const Goals& goals = is_gpu_ ? workload.on_gpu : workload.on_cpu;
  const std::optional<Estimate> fused = seconds_of(timings, workload.name + "/fused");
  if (fused) rows.push_back(row_of(workload.name + "/fused", *fused, 1e3, "ms"));
  const std::optional<Estimate> on_device =
      fused ? std::optional(timings.device_seconds.at(workload.name + "/fused")) : std::nullopt;
  if (on_device && is_gpu_)
    rows.push_back(row_of(workload.name + "/on_device", *on_device, 1e3, "ms"));
  const auto add_rival = [&](const std::string& rival, std::optional<double> goal,
                             const std::string& what) {
    const std::optional<Estimate> seconds = seconds_of(timings, workload.name + "/" + rival);
    if (!seconds) return;
    if (!fused) return rows.push_back(row_of(workload.name + "/" + rival, *seconds, 1e3, "ms"));
    rows.push_back(
        at_least(row_of(workload.name + "/vs_" + rival, *seconds / *fused, 1, times_faster), goal,
                 fmt::format("{}, {:.4g} ms", what, 1e3 * seconds->value)));
  };
  add_rival("usual", goals.usual, workload.usual);
  add_rival("best", goals.best, workload.best);
  add_rival("copy", goals.copy, "copying the output");

  const std::optional<Estimate> bandwidth = bandwidth_of(timings);
  if (!on_device || !bandwidth || contests_.at(workload.name).bytes == 0) return;
  const Estimate speed =
      Estimate{static_cast<double>(contests_.at(workload.name).bytes)} / *on_device;
  rows.push_back(at_least(row_of(workload.name + "/bandwidth", speed / *bandwidth, 100, percent),
                          goals.bandwidth ? std::optional(100 * *goals.bandwidth) : std::nullopt,
                          fmt::format("{:.3g} GB/s", speed.value / 1e9)));
}

std::vector<Row> Schedule::rows(const Timings& timings) const {
  std::vector<Row> rows;
  for (const Traffic& traffic : traffic_patterns()) {
    if (const auto speed = speed_of(traffic, timings)) {
      rows.push_back(row_of(traffic.name, *speed, 1e-9, "GB/s"));
    }
  }
  for (const Workload& workload : whole_suite().workloads) {
    add_workload_rows(workload, timings, rows);
  }
  for (const Sweep& sweep : whole_suite().sweeps) add_sweep_rows(sweep, timings, rows);
  return rows;
}

}  // namespace sf::bench
