#include "fuzz/embed/search.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/cli/keeper.h"
#include "fuzz/cli/options.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/engine/expression.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/report/progress.h"
#include "fuzz/search/search.h"

namespace sf::embed {
namespace {

namespace fs = std::filesystem;
using runner::Corpus;
using runner::InputError;

void validate(const Job& job) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw InputError(rule);
  };
  require(job.cases.value_or(1) > 0, "cases must be at least 1");
  require(!job.time || job.time->count() > 0, "time must be more than 0 seconds");
  require(job.settings.timeout.count() > 0, "timeout must be more than 0 seconds");
  require(job.settings.jobs > 0, "jobs must be at least 1");
  require(job.settings.device == "cpu" || job.settings.device == "cuda",
          R"(device must be "cpu" or "cuda")");
  if (!job.corpus.empty() && !fs::is_directory(job.corpus)) {
    throw InputError("corpus: there is no folder " + job.corpus.string());
  }
}

void fit_to_time(runner::Settings& settings, runner::Seconds time) {
  settings.total_shrink_time = runner::shrink_time_for(time);
  if (settings.explain_time == runner::Settings().explain_time) {
    settings.explain_time = std::min(settings.explain_time, time / 4);
  }
}

Corpus saved_findings(const fs::path& out, const std::string& id) {
  const fs::path like = runner::finding_path(out, {.property = id});
  if (out.empty() || !fs::is_directory(like.parent_path())) return {};
  const std::string name = like.filename();
  const std::string prefix = name.substr(0, name.rfind('-') + 1);
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(like.parent_path())) {
    const fs::path& path = entry.path();
    if (path.extension() == ".json" && path.filename().string().starts_with(prefix))
      paths.push_back(path);
  }
  std::ranges::sort(paths);
  Corpus files;
  for (const fs::path& path : paths) files.push_back(runner::read_case_file(path));
  return files;
}

void run_saved_findings(runner::Search& search, const Job& job) {
  for (const runner::CaseFile& file : saved_findings(job.out, search.id())) {
    if (file.property != search.id() || !runner::unmet_requirement(file, job.settings).empty()) {
      continue;
    }
    try {
      search.take_up(file);
    } catch (const InputError&) {
      // It was found before the signature or the generator changed, and nobody chose to keep it.
      continue;
    }
  }
}

/// The corpus serves other searches too, so only this target's cases can be told to be lost.
void warn_of_lost_cases(const Corpus& corpus, runner::Result& result) {
  for (const runner::CaseFile& file : corpus) {
    if (runner::target_of(file.property) != runner::target_of(result.id)) continue;
    try {
      runner::find_property(file.property);
    } catch (const InputError& error) {
      result.warnings.push_back(fmt::format("{} is never run: {}", file.path, error.what()));
    }
  }
}

}  // namespace

std::vector<runner::Result> search(std::vector<Property> properties, const Job& job) {
  validate(job);
  const runner::ScopedProperties scope(std::move(properties));
  const std::vector<std::string> ids = runner::select_properties({}, job.settings.device);
  if (ids.empty()) throw InputError(R"(nothing to compare with the CPU: set the device to "cuda")");
  const Corpus corpus = job.corpus.empty() ? Corpus() : runner::read_cases(job.corpus);
  cli::FileKeeper keeper(job.out, job.settings.device);
  runner::Settings settings = job.settings;
  if (!job.out.empty()) settings.keeper = &keeper;
  if (settings.device == "cuda" && !settings.in_process)
    settings.spare_workers = runner::spare_gpu_workers;
  if (job.time) fit_to_time(settings, *job.time);
  report::Progress progress(/*may_redraw=*/false);
  settings.progress = [&](std::string_view activity, int64_t count) {
    progress.update(activity, count);
  };
  runner::WorkerPool pool(settings);

  runner::Clock::time_point start = runner::Clock::now();
  std::vector<runner::Result> results;
  for (const std::string& id : ids) {
    const std::unique_ptr<runner::Search> search = random_search(pool, id, corpus);
    progress.begin(results.size(), ids.size(), id);
    start += search->run_kept_cases();
    run_saved_findings(*search, job);
    runner::Budget budget{
        .cases = job.cases.value_or(job.time ? INT64_MAX
                                             : runner::share_of(cli::default_check_cases, id)),
        .ends_at_first_finding = job.ends_at_first_finding};
    if (job.time) {
      budget.deadline = runner::after((*job.time - (runner::Clock::now() - start)) /
                                      (ids.size() - results.size()));
    }
    if (!job.ends_at_first_finding || search->new_findings() == 0) search->advance(budget);
    results.push_back(search->result());
    if (is_undecided(results.back().status))
      throw runner::CannotRun(fmt::format("{}: {}", id, results.back().reason));
    if (job.ends_at_first_finding && search->new_findings() > 0) break;
  }
  keeper.throw_if_failed();
  if (!job.is_a_selection) warn_of_lost_cases(corpus, results.front());
  return results;
}

std::vector<Property> named(Contract contract, const std::string& id) {
  const bool has_three_parts = std::ranges::count(id, '/') == 2;
  const std::string target = has_three_parts ? runner::target_of(id) : id;
  for (Property& property : contract.properties) {
    property.id = property.id.empty() ? id : target + "/" + property.id;
  }
  return std::move(contract.properties);
}

std::string as_id_part(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return !engine::is_word_letter(letter) && letter != '-'; }, '_');
  return name.empty() ? "_" : name;
}

}  // namespace sf::embed
