// One call of the program, and the case files that it names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/cli/options.h"
#include "fuzz/cli/program.h"
#include "fuzz/search/kept_cases.h"

namespace sf::cli {

enum ExitStatus : uint8_t {
  nothing_new = 0,
  found_something = 1,
  bad_input = 2,
  could_not_run = 3
};

struct Invocation {
  Program program;
  Options options;
  /// `--corpus`, or the program's own.
  std::string corpus;
  /// As `main` got them.
  char** argv = nullptr;
};

/// This program as it is built with the ending "", "-fuzz" or "-simt". It may not exist.
std::filesystem::path sibling_program(std::string_view ending);
std::string why_no_simt();

/// Becomes the program's twin, which has sanitizers and libFuzzer. Returns if this is the twin, or
/// if there is none.
void hand_over_to_twin(const Invocation& invocation);

/// A case file or a folder of them, each of a property that this program has.
runner::Corpus read_cases(const Invocation& invocation, const std::string& path);
/// The cases that a verb is to run. It starts again in the twin if one of them needs that.
runner::Corpus cases_to_run(const Invocation& invocation, const std::vector<std::string>& paths);
/// Empty if the program's own corpus does not exist yet.
runner::Corpus read_corpus(const Invocation& invocation);

/// The verb's only argument.
runner::CaseFile one_case_to_run(const Invocation& invocation);

/// The shell words that start this program again.
std::string command_of(const Invocation& invocation);

}  // namespace sf::cli
