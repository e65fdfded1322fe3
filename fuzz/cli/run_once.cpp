// The verbs that are one run, and how a run ends: its files, its last lines and its exit status.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/files.h"
#include "fuzz/engine/hash.h"
#include "fuzz/report/printer.h"

namespace sf::cli {
namespace {

using runner::printable;
using runner::RunRecord;
using runner::Status;

runner::RunOptions run_options_for_verb(const Invocation& invocation) {
  const Options& options = invocation.options;
  runner::RunOptions run = invocation.run_options();
  if (options.verb == Verb::replay) {
    run.replay = options.shard.share_of(cases_to_run(invocation));
    return run;
  }
  if (options.verb == Verb::check || options.verb == Verb::fuzz) {
    run.ids = invocation.selected();
  } else {
    run.shrink = one_case_to_run(invocation);
  }
  if (options.verb == Verb::fuzz && options.settings.fuzzer == nullptr) {
    invocation.hand_over_to("-fuzz");
    throw runner::CannotRun(
        "fuzz needs this program's sanitizer build, made by clang with libFuzzer, beside it");
  }
  if (options.verb == Verb::fuzz) run.strategy = runner::Strategy::guided;
  run.corpus = read_corpus(invocation);
  return run;
}

std::vector<runner::DeviceWork> devices_of(const runner::RunOptions& run) {
  std::vector<runner::DeviceWork> devices = {{.device = std::string(run.settings.device.name)}};
  for (const std::string& id : run.ids) {
    const std::string name(run.settings_for(id).device.name);
    const auto found = std::ranges::find(devices, name, &runner::DeviceWork::device);
    (found == devices.end() ? devices.emplace_back(runner::DeviceWork{name}) : *found)
        .properties.push_back(id);
  }
  return devices;
}

/// For `merge` and `report`. A shard is of no use without it, but another run is.
void leave_record(const Options& options, const RunRecord& record) {
  try {
    runner::Folder(options.settings.out).save_among_others(record);
  } catch (const std::runtime_error& error) {
    if (options.shard.count > 1) throw;
    if (record.results.empty()) return;
    fmt::print(stderr, "shapefuzz: no record of this run was kept: {}\n", printable(error.what()));
  }
}

/// For `--strict`: a case that no longer shows what its file records.
Status strict_status(const Options& options, const std::vector<runner::Result>& results) {
  Status status = status_of(results);
  for (const runner::Result& result : results) {
    if (result.status != Status::fixed && result.status != Status::skip) continue;
    const bool is_fixed = result.status == Status::fixed;
    fmt::print(options.text_out(), "--strict: {} {}\n", printable(result.file),
               is_fixed ? "no longer fails" : "was not run");
    status = more_urgent(status, is_fixed ? Status::fail : Status::incomplete);
  }
  return status;
}

}  // namespace

ExitStatus run_once(const Invocation& invocation) {
  const Options& options = invocation.options;
  RunRecord record = new_record(options);
  const runner::RunOptions run = run_options_for_verb(invocation);
  record.devices = devices_of(run);
  const bool is_search = !run.ids.empty();
  const bool is_recorded = is_search || options.shard.count > 1;
  // Or a run that is killed would pass for the one before it.
  if (is_recorded) leave_record(options, record);

  report::Printer printer(options.text_out(), options.text_style());
  runner::catch_interrupts();
  record.results = runner::run(invocation.program.properties(), run, printer).results;
  record.finished = !runner::was_interrupted();
  printer.clear();

  const double seconds = static_cast<double>(runner::milliseconds_now() - record.started) / 1000;
  fmt::print(options.text_out(), "{}",
             report::summary_text(record.results, is_search ? "property" : "case", seconds));
  const Status status =
      options.strict ? strict_status(options, record.results) : status_of(record.results);
  write_requested_files(options, {.folder = options.settings.out,
                                  .program = options.settings.command,
                                  .records = {record},
                                  .results = record.results});
  if (is_recorded) leave_record(options, record);
  return exit_status_of(status);
}

RunRecord new_record(const Options& options) {
  const runner::Settings& settings = options.settings;
  const std::string command =
      fmt::format("{::?} {} {} {} {} {}", options.arguments, settings.seed,
                  options.has("--device") ? settings.device.name : "", settings.cases.value_or(0),
                  settings.time.value_or(runner::Seconds(0)).count(), options.night);
  const int64_t now = runner::milliseconds_now();
  return {.verb = options.verb_name,
          .night = options.night,
          .command = fmt::format("{:016x}", engine::combine(0, command)),
          .shard = options.shard.index,
          .shards = options.shard.count,
          .seed = settings.seed,
          .started = now,
          .saved = now};
}

ExitStatus exit_status_of(Status status) {
  if (status == Status::fail) return found_something;
  if (status == Status::stale) return bad_input;
  return is_undecided(status) ? could_not_run : nothing_new;
}

void write_requested_files(const Options& options, const report::Run& run) {
  std::fflush(options.text_out());
  if (options.json == "-") {
    fmt::print("{}", json_report(run));
  } else if (!options.json.empty()) {
    runner::write_file(options.json, json_report(run));
  }
  if (!options.junit.empty()) runner::write_file(options.junit, junit_report(run));
}

ExitStatus publish(const Invocation& invocation, const runner::Folder& folder) {
  const report::Run run = report::run_in(folder, invocation.options.settings.command);
  const report::Digest digest = digest_of(run);
  std::FILE* out = invocation.options.text_out();
  for (const report::Entry& entry : digest.entries) {
    if (entry.section == report::Section::known) break;
    fmt::print(out, "  {}{}  {}\n", printable(entry.subject),
               entry.device.empty() ? "" : " on " + printable(entry.device),
               printable(entry.symptom));
  }
  for (const std::string& note : digest.notes) fmt::print(out, "{}\n", printable(note));
  fmt::print(out, "{}: {} ({})\n", digest.title, digest.verdict, fmt::join(digest.facts, ", "));
  write_report(run, digest);
  fmt::print(out, "The report is {}\n", runner::shell_word((run.folder / "report.html").string()));
  write_requested_files(invocation.options, run);
  return exit_status_of(status_of(run.results));
}

}  // namespace sf::cli
