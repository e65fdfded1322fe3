#include "fuzz/cli/outputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fuzz/corpus/files.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/errors.h"
#include "fuzz/record/join.h"
#include "fuzz/record/open_findings.h"
#include "fuzz/report/html.h"
#include "fuzz/report/run.h"
#include "fuzz/report/text.h"

namespace sf::cli {
namespace {

using runner::Status;

ExitStatus status_of(const std::vector<record::Result>& results) {
  const auto any = [&](Status status) {
    return std::ranges::count(results, status, &record::Result::status) > 0;
  };
  if (any(Status::fail)) return found_something;
  if (any(Status::stale)) return bad_input;
  return any(Status::error) || any(Status::incomplete) ? could_not_run : nothing_new;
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

report::Run run_in(const record::Folder& folder, const Invocation& invocation) {
  report::Run run{.folder = folder.path(),
                  .program = command_of(invocation),
                  .parts = folder.parts(),
                  .history = folder.history()};
  if (run.parts.empty()) {
    throw runner::InputError(folder.path().string() + ": no run has left its run.json there");
  }
  std::vector<record::Part> parts = run.parts;
  if (record::Part& own = parts.front(); !own.merged && own.shards > 1) {
    run.parts.front().note(fmt::format("This is shard {}/{} alone.", own.shard, own.shards));
    own.shard = own.shards = 1;
    own.lanes.clear();
  }
  run.results = record::joined_results(parts);
  std::ranges::move(findings_not_run(folder, parts), std::back_inserter(run.results));
  std::erase_if(run.history, [&](const record::Part& earlier) {
    return std::ranges::count(run.parts, earlier.night, &record::Part::night) > 0;
  });
  return run;
}

void write_report_files(const report::Run& run, const report::Digest& digest) {
  remove_report(record::Folder(run.folder));
  runner::write_file(run.folder / "results.json", json_report(run));
  runner::write_file(run.folder / "junit.xml", junit_report(run));
  runner::write_file(run.folder / "summary.md", markdown_summary(digest));
  runner::write_file(run.folder / "report.html", html_page(digest));
}

void print_verdict(std::FILE* out, const report::Digest& digest) {
  using report::printable;
  for (const report::Entry& entry : digest.entries) {
    if (entry.section == report::Section::known) break;
    fmt::print(out, "  {}{}  {}\n", printable(entry.subject),
               entry.device.empty() ? "" : " on " + printable(entry.device),
               printable(entry.symptom));
  }
  for (const std::string& note : digest.notes) fmt::print(out, "{}\n", printable(note));
  fmt::print(out, "{}: {} ({})\n", digest.title, digest.verdict, fmt::join(digest.facts, ", "));
}

}  // namespace

record::Part new_part(const Options& options) {
  const std::string command =
      fmt::format("{::?} {} {} {} {} {}", options.arguments, options.settings.seed,
                  options.is_device_given ? options.settings.device : "", options.cases.value_or(0),
                  options.time.value_or(runner::Seconds(0)).count(), options.night);
  const int64_t now = record::milliseconds_now();
  return {.verb = options.verb_name,
          .command = fmt::format("{:016x}", engine::combine(0, command)),
          .shard = options.shard.index,
          .shards = options.shard.count,
          .seed = options.settings.seed,
          .started = now,
          .saved = now};
}

void remove_requested_files(const Options& options) {
  if (options.json != "-") runner::remove_old_output(options.json);
  runner::remove_old_output(options.junit);
}

void remove_report(const record::Folder& folder) {
  for (const char* name : {"results.json", "junit.xml", "summary.md", "report.html"}) {
    runner::remove_old_output(folder.path() / name);
  }
}

ExitStatus finish_plainly(const Invocation& invocation, const record::Part& part) {
  const Options& options = invocation.options;
  const bool is_search = options.verb == Verb::check || options.verb == Verb::fuzz;
  fmt::print(
      options.text_out(), "{}",
      report::summary_text(part.results, is_search ? "property" : "case",
                           static_cast<double>(record::milliseconds_now() - part.started) / 1000));
  write_requested_files(options, {.folder = options.out,
                                  .program = command_of(invocation),
                                  .parts = {part},
                                  .results = part.results});
  return status_of(part.results);
}

void write_report(const Invocation& invocation, const record::Folder& folder) {
  const report::Run run = run_in(folder, invocation);
  write_report_files(run, digest_of(run));
}

ExitStatus publish(const Invocation& invocation, const record::Folder& folder) {
  const report::Run run = run_in(folder, invocation);
  const report::Digest digest = digest_of(run);
  std::FILE* out = invocation.options.text_out();
  print_verdict(out, digest);
  write_report_files(run, digest);
  fmt::print(out, "The report is {}\n", report::shell_word((run.folder / "report.html").string()));
  write_requested_files(invocation.options, run);
  return status_of(run.results);
}

}  // namespace sf::cli
