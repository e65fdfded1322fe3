#include "bench/kernels/timing.h"

#include <ATen/ops/empty.h>
#include <benchmark/benchmark.h>
#include <c10/core/Event.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <iostream>
#include <memory>

#include <shapefuzz/aten.h>
#include <shapefuzz/expect.h>

#include "bench/portable.h"

namespace sf::bench {
namespace {

/// Each call starts with a cold L2 cache, and is timed by events on its stream.
void time_on_gpu(benchmark::State& state, const std::function<void()>& work) {
  const c10::impl::VirtualGuardImpl devices(device().type());
  const c10::Stream stream = devices.getStream(devices.getDevice());
  // Over twice the largest L2 that a GPU has.
  const at::Tensor flush = at::empty({int64_t{512} << 20}, at::device(device()).dtype(at::kByte));
  c10::Event start(device().type(), c10::EventFlag::BACKEND_DEFAULT);
  c10::Event stop(device().type(), c10::EventFlag::BACKEND_DEFAULT);
  for ([[maybe_unused]] const auto iteration : state) {
    flush.zero_();
    start.record(stream);
    work();
    stop.record(stream);
    stop.synchronize();
    state.SetIterationTime(start.elapsedTime(stop) / 1000);
  }
}

/// Checked once, before the first of its repetitions.
struct CheckedEntry {
  Entry entry;
  std::string error;

  explicit CheckedEntry(const std::function<Entry()>& prepare) {
    try {
      entry = prepare();
      if (entry.check) entry.check();
    } catch (const Mismatch& mismatch) {
      error = mismatch.label + ": " + mismatch.message;
    } catch (const std::exception& thrown) {
      error = thrown.what();
    }
  }
};

constexpr const char* not_applicable = "not for this workload";

void run_entry(benchmark::State& state, const CheckedEntry& checked, bool check_only) {
  if (!checked.error.empty()) return state.SkipWithError(checked.error.c_str());
  if (!checked.entry.work) return skip(state, not_applicable);
  // Warms caches, allocators and thread pools.
  checked.entry.work();
  if (!device().is_cpu() && !check_only) return time_on_gpu(state, checked.entry.work);
  for ([[maybe_unused]] const auto iteration : state) {
    if (!check_only) checked.entry.work();
  }
}

/// Shows Google Benchmark's medians and errors as they come, and keeps every repetition.
class Collector final : public benchmark::ConsoleReporter {
 public:
  Collector() : ConsoleReporter(OO_None) { SetOutputStream(&std::cerr); }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const std::string& name = run.run_name.function_name;
      const std::string reason = why_skipped(run);
      if (reason == not_applicable) continue;
      if (!reason.empty()) {
        timings_.errors[name] = reason;
      } else if (run.run_type == Run::RT_Iteration) {
        samples_[name].push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
      } else if (run.aggregate_name == "median") {
        ConsoleReporter::ReportRuns({run});
      }
    }
  }

  Timings timings() {
    for (const auto& [name, samples] : samples_) timings_.seconds[name] = estimate_of(samples);
    return timings_;
  }

 private:
  std::map<std::string, std::vector<double>> samples_;
  Timings timings_;
};

}  // namespace

void register_entry(const std::string& name, std::function<Entry()> prepare, bool check_only) {
  const auto checked = std::make_shared<std::optional<CheckedEntry>>();
  auto* registered = benchmark::RegisterBenchmark(
      name.c_str(), [checked, prepare = std::move(prepare), check_only](benchmark::State& state) {
        if (!*checked) checked->emplace(prepare);
        run_entry(state, **checked, check_only);
      });
  if (check_only) {
    registered->Iterations(1)->Repetitions(1);
  } else if (device().is_cpu()) {
    registered->UseRealTime();
  } else {
    registered->UseManualTime();
  }
}

Timings run_registered() {
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  return collector.timings();
}

}  // namespace sf::bench
