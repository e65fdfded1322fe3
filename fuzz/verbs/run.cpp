#include "fuzz/verbs/run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "fuzz/report/escape.h"
#include "fuzz/runner/errors.h"
#include "fuzz/runner/interrupt.h"
#include "fuzz/store/files.h"
#include "fuzz/verbs/dispatch.h"
#include "fuzz/verbs/plain_libfuzzer.h"

namespace sf::verbs {
namespace {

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
  fmt::print(stderr, "shapefuzz: {}\n", report::printable(error.what()));
  return status;
}

}  // namespace

int run(int argc, char** argv, const cli::Program& program) {
  try {
    if (program.backend != nullptr) runner::set_backend(*program.backend);
    if (is_plain_libfuzzer_call(argc, argv)) run_plain_libfuzzer(argc, argv, program);
    std::optional<cli::Options> options = cli::parse_options(argc, argv);
    if (!options) return cli::nothing_new;
    hand_over_if_needed(*options, argv, program);
    options->settings.fuzzer = program.fuzzer;
    options->settings.host = program.host;
    return run_verb({.program = program,
                     .options = *options,
                     .corpus = options->corpus.value_or(shortest_form(program.default_corpus)),
                     .argv = argv});
  } catch (const runner::Interrupted&) {
    return cli::could_not_run;
  } catch (const runner::InputError& error) {
    return report_error(error, cli::bad_input);
  } catch (const store::BadFile& error) {
    return report_error(error, cli::bad_input);
  } catch (const std::exception& error) {
    return report_error(error, cli::could_not_run);
  }
}

}  // namespace sf::verbs
