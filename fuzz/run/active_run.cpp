#include "fuzz/run/active_run.h"

#include "fuzz/corpus/files.h"
#include "fuzz/engine/hash.h"
#include "fuzz/run/folder.h"

namespace sf::runner {
namespace {

Corpus saved_findings(const RunOptions& options) {
  Corpus files;
  if (options.settings.out.empty() || options.ids.empty()) return files;
  std::vector<Folder> folders = {Folder(options.settings.out)};
  for (const auto& [target, test] : options.tests) {
    // A night moves the findings that it clears, so it keeps to its own.
    const auto is_listed = [&](const Folder& folder) { return folder.is(Folder(test.out)); };
    if (!options.is_night && !test.out.empty() && std::ranges::none_of(folders, is_listed))
      folders.emplace_back(test.out);
  }
  std::vector<std::filesystem::path> paths;
  for (const Folder& folder : folders)
    std::ranges::move(folder.findings(), std::back_inserter(paths));
  for (const std::filesystem::path& path : paths) {
    // The folder may serve hundreds of other tests, so their files are told by name and not read.
    const auto may_be_of = [&](const std::string& id) { return is_named_for(path, id); };
    if (!options.is_night && std::ranges::none_of(options.ids, may_be_of)) continue;
    try {
      CaseFile file = read_case_file(path);
      const std::string device = file.device().empty() ? std::string(cpu.name) : file.device();
      if (!file.expects_failure && device == options.settings_for(file.property).device.name)
        files.push_back(std::move(file));
    } catch (const BadFile&) {
      // A night's report names it, and another run may have shrunk it a moment ago.
      if (!options.is_night && exists(path)) throw;
    }
  }
  return files;
}

/// `pool` has the settings of the property's test.
void enter_test(WorkerPool& pool, const RunOptions& options, const std::string& id,
                const std::function<void()>& work) {
  const auto test = options.tests.find(target_of(id));
  if (test == options.tests.end() || !test->second.enter) return work();
  test->second.enter([&] {
    // No worker may outlive the fixtures that it has inherited.
    const std::shared_ptr<void> stop(nullptr, [&](void*) { pool.restart_with(pool.settings()); });
    work();
  });
}

}  // namespace

Settings RunOptions::settings_for(const std::string& id) const {
  Settings own = settings;
  if (const auto test = tests.find(target_of(id)); test != tests.end()) test->second.adjust(own);
  if (extra_seed) own.seed = engine::combine(own.seed, *extra_seed);
  if (!ids.empty() && shard.repeats(ids.size())) own.seed = engine::combine(own.seed, shard.index);
  return own;
}

void with_cases(Properties properties, const RunOptions& options, const std::string& id,
                const std::function<void(CaseRunner&)>& work) {
  WorkerPool pool(properties, options.settings_for(id));
  CaseRunner cases(pool, id);
  enter_test(pool, options, id, [&] { work(cases); });
}

ActiveRun::ActiveRun(Properties properties, const RunOptions& options, Listener& listener)
    : options_(options),
      listener_(listener),
      pool_(properties, options.settings, /*keeps_spares=*/!options.ids.empty() || options.shrink),
      saved_(saved_findings(options)) {}

std::filesystem::path ActiveRun::working_corpus(const std::string& id) const {
  return Folder(options_.settings.out).working_corpus(id, options_.settings_for(id).device);
}

std::unique_ptr<Search> ActiveRun::make_search(const std::string& id) {
  const SearchContext context{pool_, options_.corpus, history_};
  return options_.strategy == Strategy::guided ? guided_search(context, id, working_corpus(id))
                                               : random_search(context, id);
}

int64_t ActiveRun::cases_for(const std::string& id) const {
  const Settings& settings = pool_.settings();
  if (settings.cases) return *settings.cases;
  if (settings.time) return std::numeric_limits<int64_t>::max();
  const int64_t usual =
      options_.strategy == Strategy::guided ? default_fuzz_cases : default_check_cases;
  return usual / std::clamp<int64_t>(find_property(pool_.properties(), id).cost, 1, usual);
}

std::optional<Result> ActiveRun::within_test(const std::string& id,
                                             const std::function<void()>& work) {
  const auto ended = [&](Status status, const char* reason) {
    return Result{.id = id, .status = status, .reason = reason};
  };
  if (has_failed_fast_) return ended(Status::skip, ended_by_fail_fast);
  const std::string target = options_.tests.contains(target_of(id)) ? target_of(id) : "";
  if (std::exchange(pool_is_for_, target) != target) {
    Settings settings = options_.settings_for(id);
    settings.progress = [this](std::string_view activity, int64_t count) {
      listener_.on_progress(activity, count);
      if (current_ != nullptr && listener_.wants_update())
        listener_.on_update(on_its_device(current_->result()));
    };
    settings.shrunk_to = [this](std::string_view shapes) { listener_.on_shrunk_to(shapes); };
    pool_.restart_with(std::move(settings));
  }
  try {
    if (was_interrupted()) throw Interrupted{};
    enter_test(pool_, options_, id, [&] {
      // A run whose cases are all skipped must still say that its device is missing.
      if (!std::exchange(has_opened_device_, true)) pool_.solo().start();
      work();
    });
  } catch (const Skipped& skipped) {
    return ended(Status::skip, skipped.what());
  } catch (const GeneratorError& error) {
    return ended(Status::error, error.what());
  } catch (const CannotRun& error) {
    // One test's device, or its own way to start workers, must not cost the others their results.
    const bool is_the_tests_own = pool_.settings().device != options_.settings.device ||
                                  dynamic_cast<const WorkerDidNotStart*>(&error) != nullptr;
    if (target.empty() || !is_the_tests_own) throw;
    return ended(Status::error, error.what());
  } catch (const Interrupted&) {
    return ended(Status::incomplete, "interrupted");
  }
  return std::nullopt;
}

void ActiveRun::work_on(Search& search, const std::function<void()>& work) {
  current_ = &search;
  const std::optional<Result> ended = within_test(search.id(), work);
  current_ = nullptr;
  if (ended && !search.is_over()) search.give_up(ended->reason, ended->status);
  has_failed_fast_ = has_failed_fast_ || (options_.settings.fail_fast && search.new_findings() > 0);
}

Result ActiveRun::on_its_device(Result result) const {
  result.device = options_.settings_for(result.id).device.name;
  return result;
}

void ActiveRun::update(const Search& search) {
  listener_.on_update(on_its_device(search.result()));
  throw_if_unsaved();
}

void ActiveRun::finish(Result result) {
  listener_.on_result(results_.emplace_back(on_its_device(std::move(result))));
  throw_if_unsaved();
}

void ActiveRun::throw_if_unsaved() const {
  if (history_.save_error) std::rethrow_exception(history_.save_error);
}

}  // namespace sf::runner
