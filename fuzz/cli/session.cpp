#include "fuzz/cli/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "fuzz/engine/plain.h"
#include "fuzz/report/json_report.h"
#include "fuzz/store/corpus.h"
#include "fuzz/store/files.h"
#include "fuzz/store/requirement.h"

namespace sf::cli {
namespace {

using runner::Status;

std::string replay_options(const runner::Settings& settings) {
  const runner::Settings defaults;
  std::string text;
  if (settings.device != defaults.device) text += " --device " + settings.device;
  if (settings.timeout != defaults.timeout)
    text += fmt::format(" --timeout {}s", settings.timeout.count());
  if (settings.memory_limit != defaults.memory_limit) {
    text += fmt::format(" --memory {}M", settings.memory_limit >> 20);
  }
  return text;
}

runner::Settings with_progress(runner::Settings settings, report::Progress& progress) {
  settings.progress = [&progress](std::string_view activity, int64_t count) {
    progress.update(activity, count);
  };
  return settings;
}

}  // namespace

Session::Session(const Options& options, const std::string& program)
    : options_(options),
      text_out_(options.json == "-" ? stderr : stdout),
      writer_(
          {.colour = report::is_terminal(fileno(text_out_)) && std::getenv("NO_COLOR") == nullptr,
           .program = program,
           .replay_options = replay_options(options.settings)}),
      supervisor_(with_progress(options.settings, progress_)) {}

void Session::begin(size_t position, size_t total, std::string_view subject) {
  progress_.begin(position, total, subject);
  progress_.update("starting", 0);
}

void Session::save(const std::string& property, runner::Finding& finding) const {
  store::CaseFile file{.property = property,
                       .expects_failure = finding.known.has_value(),
                       .fingerprint = finding.fingerprint,
                       .when = finding.known ? finding.known->when : "",
                       .digest = finding.shown.digest,
                       .tree = to_plain(finding.item.tree)};
  if (options_.settings.device != "cpu") file.requirements.push_back(options_.settings.device);
  if (finding.failure.kind == runner::FailureKind::sanitizer) {
    file.requirements.emplace_back(store::needs_sanitizers);
  }
  const std::filesystem::path path = store::finding_path(options_.out, file);
  store::write_file(path, to_text(file));
  finding.file = path.string();
}

void Session::add(runner::Result result) {
  const auto print = [&] {
    progress_.clear();
    fmt::print(text_out_, "{}", writer_.text(result));
    std::fflush(text_out_);
  };
  try {
    for (runner::Finding& finding : result.findings) {
      if (finding.file.empty()) save(result.id, finding);
    }
  } catch (const std::system_error&) {
    // A finding that cannot be saved is at least seen.
    print();
    throw;
  }
  print();
  results_.push_back(std::move(result));
}

ExitStatus Session::finish(std::string_view unit) {
  const double seconds = runner::Seconds(runner::Clock::now() - start_).count();
  fmt::print(text_out_, "{}", report::summary_text(results_, unit, seconds));
  if (options_.json == "-") {
    fmt::print("{}", report::json_report(options_.settings, results_));
  } else if (!options_.json.empty()) {
    std::fflush(text_out_);
    store::write_file(options_.json, report::json_report(options_.settings, results_));
  }
  const auto any = [&](Status status) {
    return std::ranges::count(results_, status, &runner::Result::status) > 0;
  };
  if (any(Status::fail)) return found_something;
  if (any(Status::stale)) return bad_input;
  return any(Status::error) || any(Status::incomplete) ? could_not_run : nothing_new;
}

}  // namespace sf::cli
