#include "fuzz/verbs/repro.h"

#include <fmt/format.h>

#include "fuzz/property/errors.h"
#include "fuzz/report/reproducer.h"

namespace sf::verbs {

void repro(const cli::Invocation& invocation) {
  const cli::Options& options = invocation.options;
  const runner::CaseFile file = cli::one_case_to_run(invocation);
  // It only builds the inputs, which needs no device.
  runner::Settings settings = options.settings;
  if (settings.device == "cuda") settings.device = "cpu";
  runner::WorkerPool pool(settings);
  runner::CaseRunner cases(pool.settings(), pool.solo(), file.property);
  const runner::Inputs inputs = cases.inputs(runner::build_stored(cases, file).item.tree);
  if (inputs.empty()) {
    throw runner::InputError(
        file.property +
        " does not say what its input is; give the input's type a `describe` function");
  }
  const bool is_python =
      options.language.empty() ? invocation.program.host != nullptr : options.language == "python";
  const bool on_gpu = options.settings.device != "cpu" || !file.device().empty();
  fmt::print("{}", report::reproducer(inputs, "The input of a case of " + file.property + ".",
                                      is_python ? report::Language::python : report::Language::cpp,
                                      on_gpu));
}

}  // namespace sf::verbs
