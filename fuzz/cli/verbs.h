// What each verb does, and what several of them need.
#pragma once

#include "fuzz/cli/command.h"
#include "fuzz/cli/options.h"
#include "fuzz/report/run.h"

namespace sf::cli {

enum ExitStatus : uint8_t {
  nothing_new = 0,
  found_something = 1,
  bad_input = 2,
  could_not_run = 3
};

/// One call of the program.
struct Invocation {
  const Program& program;
  Options options;
  /// With the program's own name first.
  std::vector<std::string> words;

  /// `--corpus`, or the program's own.
  std::vector<std::string> corpus() const;
  /// With no property or case chosen yet.
  runner::RunOptions run_options() const;
  /// The ids that the arguments match, on the devices that the options give them.
  std::vector<std::string> selected() const;
  /// Starts again as the program with that ending. Returns if there is none.
  void hand_over_to(std::string_view ending) const;
};

/// `check`, `fuzz`, `replay`, `shrink` and `explain`, each of which is one run.
ExitStatus run_once(const Invocation& invocation);
ExitStatus nightly(const Invocation& invocation);
ExitStatus merge(const Invocation& invocation);
void corpus_add(const Invocation& invocation);
void repro(const Invocation& invocation);

/// Runs the same command on the GPU, under NVIDIA's tool. Throws CannotRun if the tool is not
/// installed, cannot watch the GPU or does not run the command to its end, and if a replay would
/// skip every case.
ExitStatus run_under_compute_sanitizer(const Invocation& invocation);

/// Whether the program was given `--property=ID` and no verb, or is named `..._fuzzer`.
bool is_plain_libfuzzer_call(const std::vector<std::string>& words);
/// As an ordinary libFuzzer program, for one property. Returns only if a kept case stops it.
ExitStatus run_plain_libfuzzer(const std::vector<std::string>& words, const Program& program);

/// Sets the night's ratios, against the last night's. A kernel that gives a wrong result becomes a
/// result that fails the run. Only the first shard runs them.
void run_benchmarks(const Invocation& invocation, const runner::Folder& folder,
                    runner::RunRecord& record);

/// Empty if the program's own corpus does not exist yet.
runner::Corpus read_corpus(const Invocation& invocation);
/// Those that the arguments name, or else the corpus. It starts again in the sanitizer build if
/// one of them needs that.
runner::Corpus cases_to_run(const Invocation& invocation);
/// The verb's only argument.
runner::CaseFile one_case_to_run(const Invocation& invocation);

/// One that has no results yet.
runner::RunRecord new_record(const Options& options);
ExitStatus exit_status_of(runner::Status status);
/// Those of `--json` and `--junit`.
void write_requested_files(const Options& options, const report::Run& run);
/// Writes the report of the folder's record and the requested files, and prints the verdict.
ExitStatus publish(const Invocation& invocation, const runner::Folder& folder);

std::string why_no_simt();

}  // namespace sf::cli
