#include <ATen/ops/zeros.h>
#include <benchmark/benchmark.h>
#include <c10/core/Event.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <chrono>
#include <iostream>
#include <memory>

#include <shapefuzz/aten.h>
#include <shapefuzz/expect.h>

#include "bench/kernels/call_time.h"
#include "bench/kernels/workload.h"

namespace sf::bench {
namespace {

class GpuStream final : public TimedStream {
 public:
  /// It reads: lines that were written would have to go back to memory during the timed call.
  void flush_cache() override { std::ignore = filler_.sum(); }
  void wait() override { stream_.synchronize(); }

  double host_time() override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - made_).count();
  }

  double device_time_of(const std::function<void()>& work) override {
    start_.record(stream_);
    work();
    stop_.record(stream_);
    stop_.synchronize();
    return start_.elapsedTime(stop_) / 1000;
  }

 private:
  /// 512 MiB, which is over twice the largest L2 that a GPU has.
  at::Tensor filler_ = at::zeros({int64_t{128} << 20}, at::device(device()).dtype(at::kFloat));
  c10::Stream stream_ = c10::impl::VirtualGuardImpl(device().type()).getStream(filler_.device());
  c10::Event start_{device().type(), c10::EventFlag::BACKEND_DEFAULT};
  c10::Event stop_{device().type(), c10::EventFlag::BACKEND_DEFAULT};
  std::chrono::steady_clock::time_point made_ = std::chrono::steady_clock::now();
};

constexpr const char* device_counter = "device_seconds";

void time_on_gpu(benchmark::State& state, const std::function<void()>& work) {
  GpuStream stream;
  double on_device = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const CallTime time = time_call(stream, work);
    state.SetIterationTime(time.whole);
    on_device += time.on_device;
  }
  state.counters[device_counter] = on_device / static_cast<double>(state.iterations());
}

double seconds_on_cpu(const std::function<void()>& work, int64_t calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t call = 0; call < calls; ++call) work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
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

void run_entry(benchmark::State& state, const CheckedEntry& checked, bool check_only) {
  if (!checked.error.empty()) return state.SkipWithError(checked.error);
  const auto& [check, work, seconds_of] = checked.entry;
  if (!work && !seconds_of) return state.SkipWithMessage("not for this workload");
  // Warms caches, allocators and thread pools.
  if (work) work();
  if (work && !device().is_cpu() && !check_only) return time_on_gpu(state, work);
  const int64_t calls = state.max_iterations;
  while (state.KeepRunningBatch(calls)) {
    if (!check_only) state.SetIterationTime(work ? seconds_on_cpu(work, calls) : seconds_of(calls));
  }
}

/// Shows Google Benchmark's medians and errors as they come, and keeps every repetition.
class Collector final : public benchmark::ConsoleReporter {
 public:
  Collector() : ConsoleReporter(OO_None) { SetOutputStream(&std::cerr); }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const std::string& name = run.run_name.function_name;
      if (run.skipped == benchmark::internal::SkippedWithMessage) continue;
      if (run.skipped == benchmark::internal::SkippedWithError) {
        timings_.errors[name] = run.skip_message;
      } else if (run.run_type == Run::RT_Iteration) {
        const double seconds = run.real_accumulated_time / static_cast<double>(run.iterations);
        const auto counter = run.counters.find(device_counter);
        samples_[name].push_back(seconds);
        device_samples_[name].push_back(counter == run.counters.end() ? seconds
                                                                      : counter->second.value);
      } else if (run.aggregate_name == "median") {
        ConsoleReporter::ReportRuns({run});
      }
    }
  }

  Timings timings() {
    for (const auto& [name, samples] : samples_) timings_.seconds[name] = estimate_of(samples);
    for (const auto& [name, samples] : device_samples_) {
      timings_.device_seconds[name] = estimate_of(samples);
    }
    return timings_;
  }

 private:
  std::map<std::string, std::vector<double>> samples_;
  std::map<std::string, std::vector<double>> device_samples_;
  Timings timings_;
};

}  // namespace

void register_entry(const std::string& name, std::function<Entry()> prepare, bool check_only) {
  const auto checked = std::make_shared<std::optional<CheckedEntry>>();
  auto* registered = benchmark::RegisterBenchmark(
      name, [checked, prepare = std::move(prepare), check_only](benchmark::State& state) {
        if (!*checked) checked->emplace(prepare);
        try {
          run_entry(state, **checked, check_only);
        } catch (const std::exception& thrown) {
          state.SkipWithError((*checked)->error = thrown.what());
        }
      });
  if (check_only) {
    registered->Iterations(1)->Repetitions(1);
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
