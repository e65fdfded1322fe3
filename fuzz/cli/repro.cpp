// `repro`.
#include <fmt/format.h>

#include "fuzz/cli/verbs.h"
#include "fuzz/property/errors.h"
#include "fuzz/report/reproducer.h"
#include "fuzz/search/kept_cases.h"

namespace sf::cli {

void repro(const Invocation& invocation) {
  const Options& options = invocation.options;
  const runner::CaseFile file = one_case_to_run(invocation);
  runner::RunOptions run = invocation.run_options();
  // It only builds the inputs, which needs no GPU.
  if (run.settings.device.is_gpu) run.settings.device = runner::cpu;
  for (auto& [target, test] : run.tests) test.adjust = [](runner::Settings&) {};
  runner::Inputs inputs;
  with_cases(invocation.program.properties(), run, file.property, [&](runner::CaseRunner& cases) {
    inputs = cases.inputs(build_stored(cases, file).item.tree);
  });
  if (inputs.empty()) {
    throw runner::InputError(
        file.property +
        " does not say what its input is; give the input's type a `describe` function");
  }
  const bool is_python =
      options.language.empty() ? invocation.program.is_python() : options.language == "python";
  const bool on_gpu = !options.settings.device.is_cpu() || !file.device().empty();
  fmt::print("{}", report::reproducer(inputs, "The input of a case of " + file.property + ".",
                                      is_python ? report::Language::python : report::Language::cpp,
                                      on_gpu));
}

}  // namespace sf::cli
