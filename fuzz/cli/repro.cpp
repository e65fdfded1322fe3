// `repro`.
#include <fmt/format.h>

#include "fuzz/cli/verbs.h"
#include "fuzz/property/errors.h"
#include "fuzz/report/reproducer.h"
#include "fuzz/search/kept_cases.h"

namespace sf::cli {
namespace {

std::string title_for(const runner::CaseFile& file) {
  return "The input of a case of " + file.property + ".";
}

/// A result with one finding, which has its inputs and its explanation.
runner::Result failure_of(runner::CaseRunner& cases, runner::CaseFile file) {
  // Whatever it does now is what to report.
  file.expects_failure = false;
  runner::Result result = replay(cases, file);
  if (result.status == runner::Status::skip) throw runner::CannotRun(reason_with_file(result));
  if (!result.reason.empty()) throw runner::InputError(reason_with_file(result));
  if (result.findings.empty())
    throw runner::InputError(file.path + ": the case passes, so there is nothing to report");
  runner::RunHistory history;
  add_explanation(cases, build_stored(cases, file).item, result.findings.front(), history);
  return result;
}

report::Reproducer inputs_alone(const Options& options, const runner::CaseFile& file,
                                const runner::Result& result) {
  report::Reproducer own{
      .subject = runner::target_of(file.property),
      .language = options.language.empty() ? "cpp" : options.language,
      .outcome =
          "There is no program: this input is too large to list, or does not describe itself."};
  if (const runner::Inputs& inputs = result.findings.front().inputs; !inputs.empty()) {
    const bool is_python = own.language == "python";
    own.code = report::reproducer(inputs, title_for(file),
                                  is_python ? report::Language::python : report::Language::cpp,
                                  result.device != runner::cpu.name);
    own.outcome = "This program only builds the inputs. It makes no call, and was not run.";
  }
  if (const std::string torch = runner::current_backend().torch_version(); !torch.empty())
    own.versions.push_back("LibTorch " + torch);
  own.versions.emplace_back("compiler " __VERSION__);
  return own;
}

void print_issue(const Invocation& invocation, const runner::CaseFile& file) {
  const Program& program = invocation.program;
  if (program.is_python() && invocation.options.language == "cpp")
    throw runner::InputError("--issue: a program in C++ cannot call a function of Python");
  runner::RunOptions run = invocation.run_options();
  run.settings.keeps_inputs = true;
  with_cases(program.properties(), run, file.property, [&](runner::CaseRunner& cases) {
    const runner::Result result = failure_of(cases, file);
    const auto run_again = [&] {
      cases.stop_worker();
      cases.run_in_full(build_stored(cases, file).item.tree);
      cases.stop_worker();
    };
    const report::Reproducer reproducer = program.reproduce
                                              ? program.reproduce(result, run_again)
                                              : inputs_alone(invocation.options, file, result);
    const report::Issue issue =
        report::issue_of(result.findings.front(), result.device, file.when, file.note);
    fmt::print("{}", issue_text(issue, reproducer));
  });
}

}  // namespace

void repro(const Invocation& invocation) {
  const Options& options = invocation.options;
  const runner::CaseFile file = one_case_to_run(invocation);
  if (options.issue) return print_issue(invocation, file);
  runner::RunOptions run = invocation.run_options();
  // It only builds the inputs, which needs no GPU.
  if (run.settings.device.is_gpu) run.settings.device = runner::cpu;
  for (auto& [target, test] : run.tests) {
    test.adjust = [adjust = test.adjust](runner::Settings& settings) {
      const runner::Device device = settings.device;
      adjust(settings);
      settings.device = device;
    };
  }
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
  fmt::print("{}", report::reproducer(inputs, title_for(file),
                                      is_python ? report::Language::python : report::Language::cpp,
                                      on_gpu));
}

}  // namespace sf::cli
