#include "fuzz/embed/embed.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "fuzz/property/errors.h"
#include "fuzz/report/progress.h"

namespace sf::embed {
namespace {

using runner::InputError;
using runner::Status;

void validate(const TestOptions& options) {
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw InputError(rule);
  };
  const runner::Settings& settings = options.settings;
  require(settings.cases.value_or(1) > 0, "cases must be at least 1");
  require(!settings.time || settings.time->count() > 0, "time must be more than 0 seconds");
  require(settings.timeout.count() > 0, "timeout must be more than 0 seconds");
  require(settings.jobs > 0, "jobs must be at least 1");
  require(!settings.device.is_simulated || settings.host != nullptr,
          R"(device must be "cpu" or "cuda")");
  for (const std::string& folder : options.corpus) {
    require(std::filesystem::is_directory(folder), "corpus: there is no folder " + folder);
  }
}

/// The corpus serves other searches too, so few of its cases can be told to be lost.
std::vector<std::string> warnings_of_lost_cases(runner::Properties properties,
                                                const runner::RunOptions& run,
                                                const TestOptions& options) {
  std::vector<std::string> warnings;
  for (const runner::CaseFile& file : run.corpus) {
    if (const std::string why = options.why_lost(file.property); !why.empty()) {
      throw InputError(fmt::format("{} is never run: {}", file.path, why));
    }
    try {
      if (!options.is_a_selection &&
          runner::target_of(file.property) == runner::target_of(run.ids.front())) {
        runner::find_property(properties, file.property);
      }
    } catch (const InputError& error) {
      warnings.push_back(fmt::format("{} is never run: {}", file.path, error.what()));
    }
  }
  return warnings;
}

}  // namespace

runner::RunResult run_in_test(runner::Properties properties, const TestOptions& options) {
  validate(options);
  const bool is_on_cpu = options.settings.device.is_cpu();
  const runner::RunOptions run{
      .settings = options.settings,
      .ids = runner::select_properties(properties, options.patterns,
                                       [&](const std::string&) { return is_on_cpu; }),
      .corpus = runner::read_corpus(options.corpus)};
  if (run.ids.empty())
    throw InputError(R"(nothing to compare with the CPU: set the device to "cuda")");
  const std::vector<std::string> warnings = warnings_of_lost_cases(properties, run, options);

  report::Progress progress(/*may_redraw=*/false);
  runner::RunResult found = runner::run(properties, run, progress);
  std::ranges::copy(warnings, std::back_inserter(found.results.front().warnings));
  if (!is_undecided(found.status())) return found;
  const runner::Result& worst =
      *std::ranges::find(found.results, found.status(), &runner::Result::status);
  if (worst.status == Status::stale) throw InputError(worst.reason);
  throw runner::CannotRun(fmt::format("{}: {}", worst.id, worst.reason));
}

bool has_started_cuda() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  const auto count_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int count = 0;
  // Until cuInit, each of the driver's functions returns CUDA_ERROR_NOT_INITIALIZED.
  const bool has_started = count_devices != nullptr && count_devices(&count) == 0;
  dlclose(driver);
  return has_started;
}

bool is_error_of_a_fork(std::string_view message) {
  constexpr std::array phrases = {"in combination with fork-based multiprocessing",
                                  "Cannot re-initialize CUDA",
                                  "initialization error",
                                  "InitializationError",
                                  "NOT_INITIALIZED",
                                  "CUDA driver initialization failed"};
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return message.find(phrase) != std::string_view::npos; });
}

}  // namespace sf::embed
