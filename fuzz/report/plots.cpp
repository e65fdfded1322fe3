// The numbers behind the report's plots.
#include <algorithm>
#include <map>
#include <set>

#include "fuzz/report/run.h"

namespace sf::report {
namespace {

using runner::DeviceWork;
using runner::RunRecord;

/// A device's curve is the sum of its shards' curves, each of which holds its last value.
Plot over_time(const Run& run, std::string title, std::string unit,
               int64_t DeviceWork::Sample::* count) {
  std::map<std::string, std::map<double, double>> gains;
  for (const RunRecord& record : run.records) {
    for (const DeviceWork& work : record.devices) {
      int64_t before = 0;
      for (const DeviceWork::Sample& sample : work.coverage) {
        gains[work.device][sample.seconds] += static_cast<double>(sample.*count - before);
        before = sample.*count;
      }
    }
  }
  Plot plot{.title = std::move(title), .y_unit = std::move(unit)};
  for (const auto& [device, steps] : gains) {
    Plot::Series series{.name = device, .points = {{0, 0}}};
    for (const auto& [seconds, gain] : steps) {
      series.points.push_back({seconds, series.points.back().y + gain});
    }
    plot.series.push_back(std::move(series));
  }
  return plot;
}

/// The records of the last nights, and a plot for each title with those nights along x.
class Nights {
 public:
  explicit Nights(const Run& run) {
    for (const auto* records : {&run.history, &run.records}) {
      for (const RunRecord& record : *records) {
        if (!record.night.empty()) records_.push_back(&record);
      }
    }
    std::ranges::stable_sort(records_, {}, &RunRecord::started);
    for (const RunRecord* record : records_) {
      if (std::ranges::count(names_, record->night) == 0) names_.push_back(record->night);
    }
    constexpr int64_t most_nights = 60;
    names_.erase(names_.begin(), names_.end() - std::min(std::ssize(names_), most_nights));
    std::erase_if(records_,
                  [&](const RunRecord* record) { return x_of(*record) == std::ssize(names_); });
  }

  const std::vector<const RunRecord*>& records() const { return records_; }
  size_t count() const { return names_.size(); }

  void add(const std::string& title, const std::string& series, const RunRecord& record,
           double value) {
    values_[title][series][x_of(record)] += value;
  }

  std::vector<Plot> plots(const std::string& unit) const {
    std::vector<Plot> all;
    for (const auto& [title, lines] : values_) {
      all.push_back({.title = title, .x_names = names_, .y_unit = unit});
      for (const auto& [name, values] : lines) {
        Plot::Series& series = all.back().series.emplace_back(name);
        for (const auto& [x, y] : values) series.points.push_back({static_cast<double>(x), y});
      }
    }
    return all;
  }

 private:
  int64_t x_of(const RunRecord& record) const {
    return std::ranges::find(names_, record.night) - names_.begin();
  }

  std::vector<const RunRecord*> records_;
  std::vector<std::string> names_;
  std::map<std::string, std::map<std::string, std::map<int64_t, double>>> values_;
};

}  // namespace

std::vector<Plot> coverage_plots(const Run& run) {
  std::vector<Plot> plots = {over_time(run, "Through the run, summed over properties", "branches",
                                       &DeviceWork::Sample::branches),
                             over_time(run, "Through the run, summed over properties", "traits",
                                       &DeviceWork::Sample::traits)};
  std::erase_if(plots, [](const Plot& plot) { return plot.series.empty(); });
  Nights nights(run);
  if (nights.count() < 2) return plots;
  for (const RunRecord* record : nights.records()) {
    for (const DeviceWork& work : record->devices) {
      if (work.coverage.empty()) continue;
      const DeviceWork::Sample& last = work.coverage.back();
      nights.add("At the end of each night", work.device, *record,
                 static_cast<double>(last.branches + last.traits));
    }
  }
  for (Plot& plot : nights.plots("branches and traits")) plots.push_back(std::move(plot));
  return plots;
}

std::vector<Plot> benchmark_plots(const Run& run) {
  Nights nights(run);
  for (const RunRecord* record : nights.records()) {
    for (const runner::Ratio& ratio : record->ratios) {
      const size_t slash = ratio.name.rfind('/');
      if (ratio.unit != "x" || slash == std::string::npos) continue;
      nights.add(ratio.name.substr(0, slash), ratio.name.substr(slash + 1), *record, ratio.value);
    }
  }
  return nights.plots("times as fast");
}

}  // namespace sf::report
