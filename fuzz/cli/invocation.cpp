#include "fuzz/cli/invocation.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <utility>

#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/requirement.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/report/escape.h"

namespace sf::cli {

namespace fs = std::filesystem;
using runner::Corpus;
using runner::InputError;

namespace {

/// In Python the corpus also serves tests that only pytest can run.
void drop_others_cases(Corpus& files, const Invocation& invocation) {
  if (invocation.program.host == nullptr) return;
  std::erase_if(files, [](const runner::CaseFile& file) {
    return std::ranges::count(runner::all_properties(), file.property, &Property::id) == 0;
  });
}

void expect_own_property(const runner::CaseFile& file, const Invocation& invocation) {
  try {
    runner::find_property(file.property);
  } catch (const InputError& error) {
    if (invocation.program.host != nullptr) {
      throw InputError(fmt::format(
          "{}: property: {}; a test with fixtures or with sf.check runs under pytest alone",
          file.path, error.what()));
    }
    const bool may_be_simt =
        file.device() == "simt" || (file.fuzz_input && fs::exists(sibling_program("-simt")));
    throw InputError(fmt::format("{}: property: {}{}", file.path, error.what(),
                                 may_be_simt ? "; one in a CUDA file needs --device simt" : ""));
  }
}

/// `files` are what `path` holds.
Corpus own_cases(Corpus files, const std::string& path, const Invocation& invocation) {
  if (fs::is_directory(path)) drop_others_cases(files, invocation);
  for (const runner::CaseFile& file : files) expect_own_property(file, invocation);
  return files;
}

}  // namespace

fs::path sibling_program(std::string_view ending) {
  std::string path = fs::read_symlink("/proc/self/exe");
  for (const std::string_view own : {"-fuzz", "-simt"}) {
    if (!path.ends_with(own)) continue;
    const std::string plain = path.substr(0, path.size() - own.size());
    // A plain program's own name may end so.
    if (fs::exists(plain) || !fs::exists(path + "-fuzz")) return plain + std::string(ending);
  }
  return path.append(ending);
}

std::string command_of(const Invocation& invocation) {
  const std::string& command = invocation.program.command;
  return command.empty() ? report::shell_word(invocation.argv[0]) : command;
}

std::string why_no_simt() {
  return fmt::format(
      "--device simt: {} is not built; it needs the CMake option SHAPEFUZZ_SIMT, and CUDA files "
      "given to shapefuzz_add_program as SIMT",
      sibling_program("-simt").filename().string());
}

void hand_over_to_twin(const Invocation& invocation) {
  if (invocation.options.settings.fuzzer != nullptr) return;
  execv(sibling_program("-fuzz").c_str(), invocation.argv);
}

Corpus read_cases(const Invocation& invocation, const std::string& path) {
  return own_cases(runner::read_cases(path, invocation.options.property), path, invocation);
}

Corpus cases_to_run(const Invocation& invocation, const std::vector<std::string>& paths) {
  Corpus files;
  for (const std::string& path : paths) {
    Corpus found = runner::read_cases(path, invocation.options.property);
    if (found.empty()) {
      throw InputError(path +
                       ": there is no case file (*.json) in this folder; give crash files by name");
    }
    found = own_cases(std::move(found), path, invocation);
    if (found.empty())
      throw InputError(path + ": no case in this folder is for a property of these files");
    std::ranges::move(found, std::back_inserter(files));
  }
  if (std::ranges::any_of(files, [](const runner::CaseFile& file) {
        return file.fuzz_input ||
               std::ranges::count(file.requirements, runner::needs_sanitizers) > 0;
      })) {
    hand_over_to_twin(invocation);
  }
  return files;
}

runner::CaseFile one_case_to_run(const Invocation& invocation) {
  const std::string& path = invocation.options.arguments.front();
  if (fs::is_directory(path)) {
    throw InputError(fmt::format("{}: {} takes one case file, not a folder", path,
                                 invocation.options.verb_name));
  }
  return std::move(cases_to_run(invocation, {path}).front());
}

Corpus read_corpus(const Invocation& invocation) {
  if (fs::is_directory(invocation.corpus)) {
    Corpus files = runner::read_cases(invocation.corpus);
    drop_others_cases(files, invocation);
    for (const runner::CaseFile& file : files) {
      // Only the simt program has the properties of CUDA files.
      if (file.device() != "simt" || invocation.program.has_simt)
        expect_own_property(file, invocation);
    }
    return files;
  }
  if (invocation.options.corpus)
    throw InputError("--corpus: there is no folder " + invocation.corpus);
  return {};
}

}  // namespace sf::cli
