// Which entries are timed, and the rows that their times make.
#include <ATen/ops/full.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <stdexcept>

#include <shapefuzz/aten.h>
#include <shapefuzz/expect.h>

#include "bench/kernels/workload.h"
#include "bench/table.h"

namespace sf::bench {
namespace {

/// Plain traffic through the device's memory, to compare with a kernel that memory bounds.
struct Traffic {
  const char* name;
  /// Read and written.
  int64_t bytes;
  Entry (*prepare)();
};

/// Far beyond any cache.
constexpr int64_t buffer_bytes = int64_t{256} << 20;

at::Tensor filled(float value) {
  return at::full({buffer_bytes / 4}, value, at::device(device()).dtype(at::kFloat));
}

void expect_all(const at::Tensor& tensor, float value) {
  if (!tensor.eq(value).all().item<bool>()) fail("traffic", "not every element was moved");
}

Entry plain_copy() {
  const at::Tensor to = filled(0);
  const auto work = [to, from = filled(1)] { to.copy_(from); };
  return {[=] { work(), expect_all(to, 1); }, work};
}

Entry plain_read() {
  const at::Tensor values = filled(1).view({-1, 1 << 16});
  const auto work = [=] { return values.sum(1); };
  return {[=] { expect_all(work(), 1 << 16); }, work};
}

Entry plain_update() {
  const at::Tensor values = filled(1);
  const auto work = [=] { values.neg_(); };
  return {[=] { work(), expect_all(values, -1); }, work};
}

constexpr Traffic reading = {"memory/read", buffer_bytes, plain_read};

/// The fastest of these is taken for the bandwidth.
std::vector<Traffic> traffic_patterns() {
  // The goals for a GPU are shares of its copy bandwidth.
  if (!device().is_cpu()) return {{"memory/copy", 2 * buffer_bytes, plain_copy}};
  return {{"memory/copy", 2 * buffer_bytes, plain_copy},
          reading,
          {"memory/update", 2 * buffer_bytes, plain_update}};
}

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

/// Prepared once, when the first of its entries is selected.
const Implementations& implementations_of(const Workload& workload) {
  static std::map<std::string, Implementations> prepared;
  if (!prepared.contains(workload.name)) prepared.emplace(workload.name, workload.prepare());
  const Implementations& ways = prepared.at(workload.name);
  if (workload.on_gpu.bandwidth && ways.bytes < least_bytes_for_gpu_bandwidth) {
    throw std::logic_error(
        fmt::format("a goal for a GPU's bandwidth needs {} MiB, and this moves {}",
                    least_bytes_for_gpu_bandwidth >> 20, ways.bytes >> 20));
  }
  return ways;
}

void add_workload_rows(const Workload& workload, const Timings& timings, bool is_gpu,
                       std::vector<Row>& rows) {
  const Goals& goals = is_gpu ? workload.on_gpu : workload.on_cpu;
  const std::optional<Estimate> fused = seconds_of(timings, workload.name + "/fused");
  if (fused) rows.push_back(row_of(workload.name + "/fused", *fused, 1e3, "ms"));
  const std::optional<Estimate> on_device =
      fused ? std::optional(timings.device_seconds.at(workload.name + "/fused")) : std::nullopt;
  if (on_device && is_gpu)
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
  add_rival("compiled", 1, "torch.compile");
  add_rival("copy", goals.copy, "copying the output");

  const std::optional<Estimate> bandwidth = bandwidth_of(timings);
  if (!on_device || !bandwidth || implementations_of(workload).bytes == 0) return;
  const Estimate speed =
      Estimate{static_cast<double>(implementations_of(workload).bytes)} / *on_device;
  rows.push_back(at_least(row_of(workload.name + "/bandwidth", speed / *bandwidth, 100, percent),
                          goals.bandwidth ? std::optional(100 * *goals.bandwidth) : std::nullopt,
                          fmt::format("{:.3g} GB/s", speed.value / 1e9)));
  if (const auto read = speed_of(reading, timings); read && goals.reading) {
    rows.push_back(at_least(row_of(workload.name + "/reading", speed / *read, 100, percent),
                            100 * *goals.reading, "of memory/read"));
  }
}

}  // namespace

void register_entries(bool is_gpu, bool check_only, bool with_compiled) {
  for (const Traffic& traffic : traffic_patterns()) {
    register_entry(traffic.name, traffic.prepare, check_only);
  }
  for (const Workload& workload : whole_suite.workloads) {
    if (workload.is_for_gpu && !is_gpu && !check_only) continue;
    const auto add_entry = [&](const char* name, Entry Implementations::* entry) {
      const auto prepare = [&workload, entry] { return implementations_of(workload).*entry; };
      register_entry(workload.name + name, prepare, check_only);
    };
    add_entry("/fused", &Implementations::fused);
    add_entry("/usual", &Implementations::usual);
    add_entry("/best", &Implementations::best);
    if (with_compiled) add_entry("/compiled", &Implementations::compiled);
    if (workload.on_cpu.copy || workload.on_gpu.copy) add_entry("/copy", &Implementations::copy);
  }
  for (const Sweep& sweep : whole_suite.sweeps) {
    for (const int64_t size : sizes_of(sweep)) {
      register_entry(
          name_at(sweep, size), [&sweep, size] { return sweep.prepare(size); }, check_only);
    }
  }
}

std::vector<Row> rows_of(const Timings& timings, bool is_gpu) {
  std::vector<Row> rows;
  for (const Traffic& traffic : traffic_patterns()) {
    if (const auto speed = speed_of(traffic, timings)) {
      rows.push_back(row_of(traffic.name, *speed, 1e-9, "GB/s"));
    }
  }
  for (const Workload& workload : whole_suite.workloads) {
    add_workload_rows(workload, timings, is_gpu, rows);
  }
  for (const Sweep& sweep : whole_suite.sweeps) add_sweep_rows(sweep, timings, rows);
  return rows;
}

}  // namespace sf::bench
