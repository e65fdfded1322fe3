// One run, whoever asks for it. The command line, GoogleTest and Python each fill in RunOptions,
// listen, and present the results. Start reading at `run` in run.cpp, which holds the phases in
// order. night.h makes a night of runs; record.h and folder.h are what a run leaves on the disk.
#pragma once

#include <map>

#include "fuzz/search/findings.h"

namespace sf::runner {

/// `--shard I/N`: which of a run's work this process does.
struct Shard {
  /// From 1.
  int index = 1;
  int count = 1;

  /// Every N-th item, so that slow neighbours spread.
  template <class Item>
  std::vector<Item> share_of(std::vector<Item> items) const {
    std::vector<Item> share;
    for (size_t next = index - 1; next < items.size(); next += count)
      share.push_back(std::move(items[next]));
    return share;
  }

  /// A shard beyond the last property would have nothing to search. It takes one that another
  /// shard has too, and must then draw other cases.
  bool repeats(size_t properties) const { return static_cast<size_t>(index) > properties; }

  std::vector<std::string> searches_of(const std::vector<std::string>& ids) const {
    if (ids.empty() || !repeats(ids.size())) return share_of(ids);
    return {ids[(index - 1) % ids.size()]};
  }
};

/// The test that holds a target's properties, where the run is not inside it already.
struct Test {
  /// Sets the options that the test asks for.
  std::function<void(Settings&)> adjust = [](Settings&) {};
  /// Runs the test as far as its search, calls `work` there, and tears it down. Null if the
  /// properties need nothing of it. Throws Skipped, or GeneratorError if it does not get that far.
  std::function<void(const std::function<void()>& work)> enter;
  /// Where it saves its findings when it runs by itself; empty for nowhere.
  std::filesystem::path out;
};

enum class Strategy : uint8_t { random, guided };

struct RunOptions {
  Settings settings;
  /// The properties to search, those of the other shards included.
  std::vector<std::string> ids;
  Shard shard;
  Strategy strategy = Strategy::random;
  /// Kept cases and known faults. Each search first runs those of its property.
  Corpus corpus;
  /// In place of that, these cases run first, and each has a result of its own.
  std::optional<Corpus> replay;
  /// A failing case to take up, as if a search had met it.
  std::optional<CaseFile> shrink;
  /// By target.
  std::map<std::string, Test> tests;
  /// A night always takes turns, needs 20 passes to clear a finding,
  /// takes up the findings that it made as another shard, and ends by minimising its corpora.
  bool is_night = false;
  /// Mixed into the seed, that of a test included.
  std::optional<uint64_t> extra_seed;

  /// With those of the property's test.
  Settings settings_for(const std::string& id) const;
};

/// Hears of a run as it goes. By itself it ignores everything.
class Listener {
 public:
  virtual ~Listener() = default;

  /// The run turns to one of its properties or case files.
  virtual void on_subject(size_t /*position*/, size_t /*total*/, const std::string& /*subject*/) {}
  /// Many times a second, such as "shrinking" and the calls so far.
  virtual void on_progress(std::string_view /*activity*/, int64_t /*count*/) {}
  /// The shapes of the failing case, as a shrink starts and whenever they change.
  virtual void on_shrunk_to(std::string_view /*shapes*/) {}
  /// What became of a finding that an earlier run saved: `fail` once it is one of this run's.
  virtual void on_saved_finding(const CaseFile& /*file*/, const Result& /*result*/) {}
  /// Searches that take turns begin to.
  virtual void on_turns(size_t /*searches*/, Seconds /*time*/) {}
  /// A search so far: after each of its turns, and during one whenever `wants_update`.
  virtual void on_update(const Result& /*result*/) {}
  virtual bool wants_update() const { return false; }
  virtual void on_result(const Result& /*result*/) {}
};

struct RunResult {
  /// Those of `replay` first, and then one for each search of this shard.
  std::vector<Result> results;

  Status status() const { return status_of(results); }
};

/// Throws CannotRun if a device does not open, and std::system_error if a finding cannot be saved.
/// Whatever concerns one property or file alone is in its result.
RunResult run(Properties properties, const RunOptions& options, Listener& listener);

/// Calls `work` with a worker for the single cases of one property, inside its test if it has one.
void with_cases(Properties properties, const RunOptions& options, const std::string& id,
                const std::function<void(CaseRunner&)>& work);

}  // namespace sf::runner
