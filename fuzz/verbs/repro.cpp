#include "fuzz/verbs/repro.h"

#include <fmt/format.h>

#include "fuzz/report/reproducer.h"
#include "fuzz/runner/errors.h"

namespace sf::verbs {

void repro(const cli::Invocation& invocation) {
  const cli::Options& options = invocation.options;
  const store::CaseFile file = cli::one_case_to_run(invocation);
  // It only builds the inputs, which needs no device.
  runner::Settings settings = options.settings;
  if (settings.device == "cuda") settings.device = "cpu";
  runner::Pool pool(settings);
  runner::Prober prober(pool.settings(), pool.solo(), file.property);
  const runner::Inputs inputs = prober.inputs(runner::build_stored(prober, file).item.tree);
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
