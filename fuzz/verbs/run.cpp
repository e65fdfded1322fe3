#include "fuzz/verbs/run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "fuzz/cli/outputs.h"
#include "fuzz/corpus/files.h"
#include "fuzz/property/errors.h"
#include "fuzz/report/escape.h"
#include "fuzz/verbs/dispatch.h"
#include "fuzz/verbs/plain_libfuzzer.h"
#include "fuzz/workers/interrupt.h"

namespace sf::verbs {
namespace {

constexpr const char* unwritable = "cannot write standard output";

/// Relative if it lies below the working directory, since it is printed.
std::string shortest_form(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path relative = std::filesystem::relative(path, error);
  return error || relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

/// A night is planned by the plain program, and simt is another program's.
void hand_over_if_needed(cli::Options& options, char** argv, const cli::Program& program) {
  if (options.verb == cli::Verb::nightly) {
    if (program.has_simt && options.lane.empty()) execv(cli::sibling_program("").c_str(), argv);
  } else if (program.has_simt) {
    if (!options.is_device_given) options.settings.device = "simt";
  } else if (options.settings.device == "simt") {
    execv(cli::sibling_program("-simt").c_str(), argv);
    throw runner::CannotRun(cli::why_no_simt());
  }
}

int report_error(const std::exception& error, cli::ExitStatus status) {
  std::fflush(stdout);
  // fmt::print would throw if standard error cannot be written either.
  std::fputs(fmt::format("shapefuzz: {}\n", report::printable(error.what())).c_str(), stderr);
  return status;
}

/// A buffered write fails long after the call that made it.
int once_written(cli::ExitStatus status) {
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), unwritable);
  }
  if (std::ferror(stdout) != 0) throw runner::CannotRun(unwritable);
  return status;
}

}  // namespace

int run(int argc, char** argv, const cli::Program& program) {
  try {
    if (program.backend != nullptr) runner::set_backend(*program.backend);
    if (is_plain_libfuzzer_call(argc, argv)) run_plain_libfuzzer(argc, argv, program);
    std::optional<cli::Options> options = cli::parse_options(argc, argv);
    if (!options) return once_written(cli::nothing_new);
    cli::remove_requested_files(*options);
    hand_over_if_needed(*options, argv, program);
    options->settings.fuzzer = program.fuzzer;
    options->settings.host = program.host;
    return once_written(
        run_verb({.program = program,
                  .options = *options,
                  .corpus = options->corpus.value_or(shortest_form(program.default_corpus)),
                  .argv = argv}));
  } catch (const runner::Interrupted&) {
    return cli::could_not_run;
  } catch (const runner::InputError& error) {
    return report_error(error, cli::bad_input);
  } catch (const runner::BadFile& error) {
    return report_error(error, cli::bad_input);
  } catch (const std::system_error& error) {
    // fmt::print does not say which stream it could not write.
    const std::system_error named(error.code(), unwritable);
    return report_error(std::ferror(stdout) != 0 ? named : error, cli::could_not_run);
  } catch (const std::exception& error) {
    return report_error(error, cli::could_not_run);
  }
}

}  // namespace sf::verbs
