#include "fuzz/run/night.h"

#include <fmt/chrono.h>

#include "fuzz/engine/hash.h"
#include "fuzz/property/errors.h"

namespace sf::runner {
namespace {

namespace fs = std::filesystem;

/// The date, and a number if the folder has had a night of that name.
std::string unused_name(const Records& history) {
  const std::string date = fmt::format("{:%F}", std::chrono::system_clock::now());
  std::string name = date;
  for (int number = 2; std::ranges::count(history, name, &RunRecord::night) > 0; ++number) {
    name = fmt::format("{}.{}", date, number);
  }
  return name;
}

/// A simulated kernel is slow, and Triton's must first be compiled.
double weight_of(const DeviceWork& work) {
  return (device_named(work.device).is_simulated ? 4 : 1) *
         static_cast<double>(work.properties.size());
}

/// Writes what it hears into the night's record, and passes it on.
class NightRecorder final : public Listener {
 public:
  NightRecorder(const Folder& folder, const std::string& device, Listener& next)
      : folder_(folder), next_(next) {
    if (Records records = folder.records(); !records.empty()) night_ = std::move(records.front());
    const auto work = std::ranges::find(night_.devices, device, &DeviceWork::device);
    if (work == night_.devices.end())
      throw InputError("--night-device is for `nightly` itself to give");
    work_ = &*work;
    seconds_before_ = work_->seconds_spent;
    remember_earlier_results();
  }

  RunRecord& night() { return night_; }
  DeviceWork& work() { return *work_; }

  void on_subject(size_t position, size_t total, const std::string& subject) override {
    next_.on_subject(position, total, subject);
  }
  void on_progress(std::string_view activity, int64_t count) override {
    next_.on_progress(activity, count);
  }
  void on_shrunk_to(std::string_view shapes) override { next_.on_shrunk_to(shapes); }

  void on_saved_finding(const CaseFile& file, const Result& result) override {
    if (result.status == Status::skip) return;
    night_.findings_run.insert(fs::path(file.path).filename());
    if (result.status == Status::fail) return;
    Result kept = result;
    if (result.status == Status::fixed) {
      const fs::path retired = folder_.path() / "retired" / fs::path(file.path).filename();
      fs::create_directories(retired.parent_path());
      fs::rename(file.path, retired);
      kept.file = retired;
    }
    night_.put(std::move(kept));
    save();
  }

  void on_turns(size_t searches, Seconds time) override {
    work_->replayed = true;
    clock_started_ = Clock::now();
    next_.on_turns(searches, time);
  }

  bool wants_update() const override {
    return Clock::now() - last_saved_ >
           Seconds(std::clamp(work_->seconds_allowed / 100, 1.0, 30.0));
  }

  void on_update(const Result& result) override {
    next_.on_update(result);
    put_search(result, /*is_final=*/false);
    const bool has_more =
        std::exchange(findings_saved_[result.id], result.findings.size()) < result.findings.size();
    if (has_more || wants_update()) save();
  }

  void on_result(const Result& result) override {
    if (result.file.empty()) return put_search(result, /*is_final=*/!was_interrupted());
    if (result.status == Status::fail) next_.on_result(result);
    night_.put(result);
  }

  void save() {
    work_->seconds_spent = seconds_spent();
    night_.saved = milliseconds_now();
    folder_.save({night_});
    last_saved_ = Clock::now();
  }

 private:
  void remember_earlier_results() {
    const std::string& device = work_->device;
    // Files that were run before are run again.
    std::erase_if(night_.results, [&](const Result& result) {
      return result.device == device && result.status != Status::fixed &&
             night_.findings_run.erase(std::filesystem::path(result.file).filename()) > 0;
    });
    for (Result result : night_.results) {
      if (result.device != device || !result.file.empty()) continue;
      // The new ones come back from their files.
      std::erase_if(result.findings, [](const Finding& it) { return !it.known; });
      if (result.status != Status::error) {
        result.status = result.findings.empty() ? Status::pass : Status::known;
        result.reason = "";
      }
      before_resuming_[result.id] = result;
    }
  }

  double seconds_spent() const {
    return seconds_before_ + (clock_started_ ? Seconds(Clock::now() - *clock_started_).count() : 0);
  }

  /// Adds what the search had done before the night was resumed. Until `is_final` it is no pass.
  void put_search(Result result, bool is_final) {
    const Result& before = before_resuming_[result.id];
    if (result.status == Status::incomplete && result.cases == 0 && before.cases > 0) {
      result.status = Status::pass;
      result.reason = "";
    }
    if (result.status != Status::skip) add_to(result, before);
    if (!is_final && more_urgent(result.status, Status::incomplete) == Status::incomplete) {
      result.status = Status::incomplete;
      result.reason = "not finished";
    }
    night_.put(std::move(result));
    sample_coverage();
  }

  void sample_coverage() {
    DeviceWork::Sample sample{.seconds = seconds_spent()};
    for (const Result& result : night_.results) {
      if (result.device != work_->device) continue;
      sample.branches += result.branches;
      sample.traits += result.traits;
    }
    if (sample.branches + sample.traits == 0) return;
    // The last sample moves until it is far enough from the one before.
    constexpr double most_samples = 200;
    std::vector<DeviceWork::Sample>& samples = work_->coverage;
    if (samples.size() >= 2 && samples.back().seconds - samples[samples.size() - 2].seconds <
                                   work_->seconds_allowed / most_samples) {
      samples.pop_back();
    }
    samples.push_back(sample);
  }

  const Folder& folder_;
  Listener& next_;
  RunRecord night_;
  DeviceWork* work_;
  std::map<std::string, Result> before_resuming_;
  std::map<std::string, size_t> findings_saved_;
  double seconds_before_;
  std::optional<Clock::time_point> clock_started_;
  Clock::time_point last_saved_ = Clock::now();
};

/// A case that requires one of the night's devices runs there alone.
Corpus cases_for_device(Corpus files, const DeviceWork& own, const RunRecord& night) {
  std::erase_if(files, [&](const CaseFile& file) {
    const auto has_it = [&](const DeviceWork& work) {
      return std::ranges::count(work.properties, file.property) > 0;
    };
    return !has_it(own) || std::ranges::any_of(night.devices, [&](const DeviceWork& work) {
      return &work != &own && work.device == file.device() && has_it(work);
    });
  });
  return files;
}

}  // namespace

RunRecord begin_or_resume(RunRecord planned, const Folder& folder) {
  const Records earlier = folder.records();
  if (earlier.size() == 1) {
    const RunRecord& last = earlier.front();
    if (!last.finished && !last.merged && last.verb == planned.verb &&
        last.command == planned.command && last.shard == planned.shard &&
        last.shards == planned.shards && planned.started - last.saved < longest_pause.count()) {
      return last;
    }
  }
  for (const RunRecord& record : earlier) folder.add_to_history(record);
  if (planned.night.empty()) planned.night = unused_name(folder.history());
  for (const DeviceWork& work : planned.devices) {
    for (const std::string& id :
         Shard{planned.shard, planned.shards}.searches_of(work.properties)) {
      planned.results.push_back(
          {.id = id, .device = work.device, .status = Status::incomplete, .reason = "not started"});
    }
  }
  return planned;
}

double seconds_for(const DeviceWork& work, const RunRecord& night, Seconds time) {
  double seconds = time.count();
  double shares = 0;
  for (const DeviceWork& other : night.devices) {
    if (other.done) {
      seconds -= other.seconds_spent;
    } else {
      shares += weight_of(other);
    }
  }
  return std::max(seconds, 0.0) * weight_of(work) / shares;
}

void run_night_on_device(Properties properties, RunOptions options, Listener& listener) {
  Settings& settings = options.settings;
  const Folder folder(settings.out);
  NightRecorder recorder(folder, std::string(settings.device.name), listener);
  RunRecord& night = recorder.night();
  DeviceWork& work = recorder.work();

  options.is_night = true;
  options.ids = work.properties;
  options.replay = work.replayed
                       ? Corpus()
                       : options.shard.share_of(cases_for_device(options.corpus, work, night));
  options.strategy = settings.fuzzer != nullptr ? Strategy::guided : Strategy::random;
  if (settings.fuzzer == nullptr)
    night.note("There is no libFuzzer in this build, so `check` ran in place of `fuzz`.");
  // Each night, shard and resumption draws cases of its own.
  options.extra_seed = engine::combine(night.shard, night.saved);
  // What a short night leaves unshrunk, the next one takes up.
  settings.shrink_time = std::clamp(*settings.time / 10, Seconds(5), settings.shrink_time);
  settings.time = Seconds(work.seconds_allowed - work.seconds_spent);

  try {
    run(properties, options, recorder);
  } catch (const std::exception& error) {
    night.note(fmt::format("The work on {} stopped: {}", work.device, error.what()));
    try {
      recorder.save();
    } catch (const std::system_error&) {
      // The first error is the one to tell.
    }
    throw;
  }
  work.done = !was_interrupted();
  recorder.save();
}

}  // namespace sf::runner
