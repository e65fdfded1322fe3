#include "fuzz/cli/program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "fuzz/cli/plain_libfuzzer.h"
#include "fuzz/cli/verbs.h"
#include "fuzz/report/escape.h"
#include "fuzz/runner/errors.h"
#include "fuzz/runner/interrupt.h"
#include "fuzz/store/files.h"

namespace sf::cli {
namespace {

/// Relative if it lies below the working directory, since it is printed.
std::string shortest_form(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path relative = std::filesystem::relative(path, error);
  return error || relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

/// A night is planned by the plain program, and simt is another program's.
void hand_over_if_needed(Options& options, char** argv, const Program& program) {
  if (options.verb == Verb::nightly) {
    if (program.has_simt && options.lane.empty()) execv(sibling_program("").c_str(), argv);
  } else if (program.has_simt) {
    if (!options.is_device_given) options.settings.device = "simt";
  } else if (options.settings.device == "simt") {
    execv(sibling_program("-simt").c_str(), argv);
    throw runner::CannotRun(why_no_simt());
  }
}

int report_error(const std::exception& error, ExitStatus status) {
  std::fflush(stdout);
  fmt::print(stderr, "shapefuzz: {}\n", report::printable(error.what()));
  return status;
}

}  // namespace

int run(int argc, char** argv, const Program& program) {
  try {
    if (program.backend != nullptr) runner::set_backend(*program.backend);
    if (is_plain_libfuzzer_call(argc, argv)) run_plain_libfuzzer(argc, argv, program);
    std::optional<Options> options = parse_options(argc, argv);
    if (!options) return nothing_new;
    hand_over_if_needed(*options, argv, program);
    options->settings.fuzzer = program.fuzzer;
    options->settings.host = program.host;
    return run_verb({.program = program,
                     .options = *options,
                     .corpus = options->corpus.value_or(shortest_form(program.default_corpus)),
                     .argv = argv});
  } catch (const runner::Interrupted&) {
    return could_not_run;
  } catch (const runner::InputError& error) {
    return report_error(error, bad_input);
  } catch (const store::BadFile& error) {
    return report_error(error, bad_input);
  } catch (const std::exception& error) {
    return report_error(error, could_not_run);
  }
}

}  // namespace sf::cli
