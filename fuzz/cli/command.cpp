#include <fmt/format.h>
#include <unistd.h>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/property/errors.h"

namespace sf::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* unwritable = "cannot write standard output";

/// A night is planned by the plain program, and simt is another program's.
void choose_program(Invocation& invocation) {
  Options& options = invocation.options;
  if (options.verb == Verb::nightly) {
    if (invocation.program.has_simt && !options.has("--night-device")) invocation.hand_over_to("");
  } else if (invocation.program.has_simt) {
    if (!options.has("--device")) options.settings.device = runner::simt;
  } else if (options.settings.device.is_simulated && !invocation.program.is_python()) {
    invocation.hand_over_to("-simt");
    throw runner::CannotRun(why_no_simt());
  }
}

ExitStatus run_verb(const Invocation& invocation) {
  if (!invocation.options.compute_sanitizer.empty()) return run_under_compute_sanitizer(invocation);
  switch (invocation.options.verb) {
    case Verb::list:
      for (const std::string& id : invocation.selected()) fmt::print("{}\n", id);
      break;
    case Verb::nightly:
      return nightly(invocation);
    case Verb::merge:
      return merge(invocation);
    case Verb::report:
      publish(invocation, runner::Folder(invocation.options.arguments.front()));
      break;
    case Verb::repro:
      repro(invocation);
      break;
    case Verb::corpus_add:
      corpus_add(invocation);
      break;
    default:
      return run_once(invocation);
  }
  return nothing_new;
}

int report_error(const std::exception& error, ExitStatus status) {
  std::fflush(stdout);
  // fmt::print would throw if standard error cannot be written either.
  std::fputs(fmt::format("shapefuzz: {}\n", runner::printable(error.what())).c_str(), stderr);
  return status;
}

/// A buffered write fails long after the call that made it.
int once_written(ExitStatus status) {
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), unwritable);
  }
  if (std::ferror(stdout) != 0) throw runner::CannotRun(unwritable);
  return status;
}

}  // namespace

int run_command_line(const std::vector<std::string>& words, const Program& program) {
  try {
    if (program.backend != nullptr) runner::set_backend(*program.backend);
    if (is_plain_libfuzzer_call(words)) return run_plain_libfuzzer(words, program);
    const std::optional<Options> options = parse_options(words, program.settings);
    if (!options) return once_written(nothing_new);
    remove_requested_files(*options);
    Invocation invocation{program, *options, words};
    choose_program(invocation);
    return once_written(run_verb(invocation));
  } catch (const runner::Interrupted&) {
    return could_not_run;
  } catch (const runner::InputError& error) {
    return report_error(error, bad_input);
  } catch (const std::system_error& error) {
    // fmt::print does not say which stream it could not write.
    const std::system_error named(error.code(), unwritable);
    return report_error(std::ferror(stdout) != 0 ? named : error, could_not_run);
  } catch (const std::exception& error) {
    return report_error(error, could_not_run);
  }
}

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

std::string why_no_simt() {
  return fmt::format(
      "--device simt: {} is not built; it needs the CMake option SHAPEFUZZ_SIMT, and CUDA files "
      "given to shapefuzz_add_program as SIMT",
      sibling_program("-simt").filename().string());
}

void Invocation::hand_over_to(std::string_view ending) const {
  std::vector<std::string> copy = words;
  execv(sibling_program(ending).c_str(), runner::argv_of(copy).data());
}

std::vector<std::string> Invocation::corpus() const {
  if (options.corpus) return {*options.corpus};
  std::vector<std::string> folders = program.corpus;
  for (std::string& folder : folders) {
    // Relative if it lies below the working directory, since it is printed.
    std::error_code error;
    const fs::path relative = fs::relative(folder, error);
    if (!error && !relative.empty() && *relative.begin() != "..") folder = relative;
  }
  return folders;
}

runner::RunOptions Invocation::run_options() const {
  return {.settings = options.settings, .shard = options.shard, .tests = program.tests};
}

std::vector<std::string> Invocation::selected() const {
  const runner::RunOptions run = run_options();
  return runner::select_properties(
      program.properties(), options.arguments,
      [&](const std::string& id) { return run.settings_for(id).device.is_cpu(); });
}

}  // namespace sf::cli
