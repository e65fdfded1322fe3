// The case files that a command names.
#include <fmt/format.h>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/requirement.h"
#include "fuzz/property/errors.h"

namespace sf::cli {
namespace {

namespace fs = std::filesystem;
using runner::CaseFile;
using runner::Corpus;
using runner::InputError;

/// In Python a folder of cases also serves the files that this command does not name.
void drop_cases_of_other_files(Corpus& files, const Program& program, bool is_strict) {
  if (!program.is_python()) return;
  std::erase_if(files, [&](const CaseFile& file) {
    if (runner::property_named(program.properties(), file.property) != nullptr) return false;
    // As under pytest it is no error, since `only` may have left its property out.
    if (program.tests.contains(runner::target_of(file.property))) {
      if (is_strict) return false;
      fmt::print(stderr, "note  {} is not run: its target has no such property\n",
                 runner::printable(file.path));
    }
    return true;
  });
}

void expect_own_property(const CaseFile& file, const Program& program) {
  try {
    runner::find_property(program.properties(), file.property);
  } catch (const InputError& error) {
    const bool may_be_simt = file.device() == runner::simt.name ||
                             (file.fuzz_input && fs::exists(sibling_program("-simt")));
    throw InputError(fmt::format("{}: property: {}{}", file.path, error.what(),
                                 may_be_simt ? "; one in a CUDA file needs --device simt" : ""));
  }
}

/// `files` are what `path` holds.
Corpus own_cases(Corpus files, const std::string& path, const Invocation& invocation) {
  const Program& program = invocation.program;
  if (files.empty())
    throw InputError(path +
                     ": there is no case file (*.json) in this folder; give crash files by name");
  if (fs::is_directory(path)) drop_cases_of_other_files(files, program, invocation.options.strict);
  if (files.empty())
    throw InputError(path + ": no case in this folder is for a property of these files");
  for (const CaseFile& file : files) expect_own_property(file, program);
  return files;
}

}  // namespace

Corpus read_corpus(const Invocation& invocation) {
  const Program& program = invocation.program;
  std::vector<std::string> folders = invocation.corpus();
  if (std::erase_if(folders, [](const std::string& folder) { return !fs::is_directory(folder); }) >
          0 &&
      invocation.options.corpus) {
    throw InputError("--corpus: there is no folder " + *invocation.options.corpus);
  }
  Corpus files = runner::read_corpus(folders);
  drop_cases_of_other_files(files, program, /*is_strict=*/false);
  for (const CaseFile& file : files) {
    // Only the simt program has the properties of CUDA files.
    if (file.device() != runner::simt.name || program.has_simt) expect_own_property(file, program);
  }
  return files;
}

Corpus cases_to_run(const Invocation& invocation) {
  const Options& options = invocation.options;
  Corpus files;
  for (const std::string& path : options.arguments) {
    std::ranges::move(own_cases(runner::read_cases(path, options.property), path, invocation),
                      std::back_inserter(files));
  }
  if (options.arguments.empty()) {
    const std::vector<std::string> folders = invocation.corpus();
    files = own_cases(runner::read_corpus(folders), folders.front(), invocation);
  }
  const auto needs_sanitizers = [](const CaseFile& file) {
    return file.fuzz_input || std::ranges::count(file.requirements, runner::needs_sanitizers) > 0;
  };
  if (options.settings.fuzzer == nullptr && std::ranges::any_of(files, needs_sanitizers))
    invocation.hand_over_to("-fuzz");
  return files;
}

CaseFile one_case_to_run(const Invocation& invocation) {
  const std::string& path = invocation.options.arguments.front();
  if (fs::is_directory(path)) {
    throw InputError(fmt::format("{}: {} takes one case file, not a folder", path,
                                 invocation.options.verb_name));
  }
  return std::move(cases_to_run(invocation).front());
}

}  // namespace sf::cli
