// Searches, and the command line.
#include "fuzz/cli/command.h"
#include "fuzz/cli/options.h"
#include "fuzz/embed/embed.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/trial.h"
#include "fuzz/report/issue.h"
#include "fuzz/report/reproducer.h"
#include "fuzz/report/tensor_code.h"
#include "python/native/arrays.h"
#include "python/native/interpreter.h"

namespace sf::python {
namespace {

using namespace py::literals;
using runner::Seconds;
using runner::Settings;
using Words = std::vector<std::string>;

/// `options` are those of `sf.Options` that were given, as shapefuzz/_options.py has checked them.
void apply_options(const py::dict& options, Settings& settings) {
  const auto take = [&](const char* name, auto like, auto& field) {
    if (options.contains(name)) field = options[name].cast<decltype(like)>();
  };
  const auto take_seconds = [&](const char* name, auto& field) {
    if (options.contains(name)) field = Seconds(options[name].cast<double>());
  };
  take("seed", uint64_t(), settings.seed);
  take("cases", int64_t(), settings.cases);
  take("jobs", int(), settings.jobs);
  take("memory", int64_t(), settings.memory_limit);
  take("fail_fast", bool(), settings.fail_fast);
  take_seconds("time", settings.time);
  take_seconds("timeout", settings.timeout);
  take_seconds("explain_time", settings.explain_time);
  if (options.contains("device"))
    settings.device = runner::device_named(options["device"].cast<std::string>());
}

py::dict finding_of(const runner::Result& result, const runner::Finding& finding) {
  const auto or_none = [](const std::string& words) {
    return words.empty() ? py::object(py::none()) : text_of(words);
  };
  py::dict dims;
  for (const auto& [name, value] : finding.dims) dims[py::str(name)] = value;
  const runner::Failure& failure = finding.failure;
  const std::string repro =
      finding.inputs.empty()
          ? ""
          : report::reproducer(finding.inputs, failure.message, report::Language::python,
                               !runner::device_named(result.device).is_cpu());
  const std::string text =
      report::ResultWriter({.program = ""}).text({.id = result.id, .findings = {finding}});
  const runner::KnownFault known = finding.known.value_or(runner::KnownFault{});
  const report::Issue issue = report::issue_of(finding, result.device, known.when, known.note);
  return py::dict(
      "kind"_a = name_of(failure.kind), "cause"_a = text_of(failure.cause),
      "message"_a = text_of(failure.message), "rate"_a = finding.rate,
      "fingerprint"_a = finding.fingerprint, "known"_a = finding.known.has_value(),
      "case"_a = py::module_::import("json").attr("loads")(runner::tree_text(finding.tree)),
      "dims"_a = dims, "rule"_a = or_none(finding.explanation.rule), "op"_a = or_none(finding.op),
      "repro"_a = or_none(repro), "file"_a = or_none(finding.file),
      "calls_to_find"_a = finding.to_find.calls, "seconds_to_find"_a = finding.to_find.seconds,
      "calls_to_shrink"_a = finding.calls_to_shrink,
      "calls_to_explain"_a = finding.explanation.calls, "report"_a = text_of(text),
      "trace"_a = text_of(failure.trace),
      "issue"_a = py::make_tuple(issue.symptom, issue.table, issue.device));
}

/// From a `Reproducer` of shapefuzz/_issue.
report::Reproducer reproducer_of(const py::handle& made) {
  const auto text = [&](const char* name) {
    return made.attr(name).attr("encode")("utf-8", "replace").cast<std::string>();
  };
  return {.subject = text("subject"),
          .aside = text("aside"),
          .language = "python",
          .code = text("code"),
          .outcome = text("outcome"),
          .output = text("output"),
          .versions = made.attr("versions").cast<Words>()};
}

py::list search(const py::handle& contracts, const py::object& worker, const py::dict& options) {
  Interpreter interpreter(worker);
  embed::TestOptions test{.settings = {.keeps_inputs = true,
                                       .out = options["out"].cast<std::string>(),
                                       .host = &interpreter,
                                       .in_process = options["in_process"].cast<bool>(),
                                       .command = "python -m shapefuzz"},
                          .corpus = options["corpus"].cast<Words>(),
                          .is_a_selection = options["is_a_selection"].cast<bool>()};
  apply_options(options, test.settings);

  py::list results;
  for (const runner::Result& result : embed::run_in_test(properties_of(contracts), test).results) {
    py::list findings;
    for (const runner::Finding& finding : result.findings)
      findings.append(finding_of(result, finding));
    py::list warnings;
    for (const std::string& warning : result.warnings) warnings.append(text_of(warning));
    if (is_undecided(result.status)) warnings.append(text_of(result.id + ": " + result.reason));
    py::list very_large;
    for (const std::string& line : result.very_large) very_large.append(text_of(line));
    results.append(py::dict("id"_a = result.id, "status"_a = name_of(result.status),
                            "reason"_a = text_of(result.reason), "cases"_a = result.cases,
                            "discarded"_a = result.discarded, "seconds"_a = result.seconds,
                            "findings"_a = findings, "warnings"_a = warnings,
                            "very_large"_a = very_large));
  }
  return results;
}

py::list cases_in(const std::string& corpus) {
  py::list cases;
  for (const runner::CaseFile& file : runner::read_cases(corpus))
    cases.append(py::make_tuple(text_of(file.path), file.property, file.device()));
  return cases;
}

/// Properties with names alone. A worker loads the real ones.
Contract outlined(const std::vector<std::tuple<std::string, int64_t, bool>>& outline) {
  Contract contract;
  for (const auto& [id, cost, needs_device] : outline) {
    contract.properties.push_back({.id = id, .cost = cost, .needs_device = needs_device});
  }
  return contract;
}

/// From a `Target` of shapefuzz/_targets.py.
runner::Test test_of(const py::handle& target) {
  runner::Test test{.adjust = [target](Settings& settings) {
    apply_options(target.attr("options"), settings);
    settings.worker_command = [target, device = settings.device.name] {
      return target.attr("worker_command")(device).cast<Words>();
    };
  }};
  test.out = target.attr("out").cast<std::string>();
  if (target.attr("enter").is_none()) return test;
  test.enter = [target](const std::function<void()>& work) {
    // The engine's exceptions go round pytest's frames, so that the test is torn down as usual.
    std::exception_ptr thrown;
    const py::object missed = target.attr("enter")(py::cpp_function([&] {
      try {
        work();
      } catch (...) {
        thrown = std::current_exception();
      }
    }));
    if (thrown) std::rethrow_exception(thrown);
    if (missed.is_none()) return;
    const auto reason = missed.attr("reason").cast<std::string>();
    if (missed.attr("is_skip").cast<bool>()) throw runner::Skipped(reason);
    throw runner::GeneratorError(reason);
  };
  return test;
}

int run_command(const py::handle& contracts, const py::object& worker, const Words& words,
                const py::dict& program) {
  Interpreter interpreter(worker);
  const std::vector<Property> properties = properties_of(contracts);
  cli::Program parts{
      .properties = [&] { return runner::Properties(properties); },
      .settings = {.fuzzer = &fuzzer(),
                   .host = &interpreter,
                   .worker_command = [&] { return program["worker_command"]().cast<Words>(); },
                   .command = program["command"].cast<std::string>()},
      .corpus = program["corpus"].cast<Words>()};
  parts.reproduce = [&](const runner::Result& result, const std::function<void()>& run_again) {
    return reproducer_of(program["reproduce"](
        result.id, finding_of(result, result.findings.front()), py::cpp_function(run_again)));
  };
  for (const py::handle target : program["targets"])
    parts.tests[target.attr("prefix").cast<std::string>()] = test_of(target);
  const int status = cli::run_command_line(words, parts);
  std::fflush(nullptr);
  return status;
}

/// Also removes the files of `--json` and `--junit`, before a test file can fail to import.
py::tuple begin_command(const Words& words) {
  const cli::Options options = cli::parse_options(words, {}).value_or(cli::Options());
  cli::remove_requested_files(options);
  return py::make_tuple(options.verb_name, options.arguments, options.given, options.corpus,
                        options.strict);
}

}  // namespace

void define_search(py::module_& module) {
  module.def("search", &search);
  module.def("cases_in", &cases_in);
  module.def("outlined", &outlined);
  module.def("begin_command", &begin_command);
  module.def("run_command", &run_command);
  module.def("is_fresh_worker", &runner::is_fresh_worker);
  module.def("serve", [](const py::handle& contracts, const py::object& worker) {
    Interpreter interpreter(worker);
    runner::serve_as_fresh_worker(properties_of(contracts),
                                  {.fuzzer = &fuzzer(), .host = &interpreter});
  });
  module.def("issue_text", [](const Words& issue, const py::handle& reproducer) {
    return report::issue_text({issue.at(0), issue.at(1), issue.at(2)}, reproducer_of(reproducer));
  });
  module.def("tensor_code", [](const py::handle& array, bool is_complex, bool on_gpu) {
    return report::tensor_code(
        {.array = array_of(array), .scalar_type = is_complex ? "complex" : ""},
        report::Language::python, on_gpu);
  });
  module.def("set_untimed", [](bool is_untimed) {
    runner::restart_timeout();
    if (runner::is_untimed != nullptr) *runner::is_untimed = is_untimed;
  });
  module.def("has_started_cuda", &embed::has_started_cuda);
  module.def("is_error_of_a_fork", &embed::is_error_of_a_fork);
  module.def("as_id_part", &runner::as_id_part);
  module.def("parse_bytes", &cli::parse_bytes);
  module.def("parse_duration", [](const std::string& option, const std::string& text) {
    // A search refuses a zero where it makes no sense, as it does for a number.
    return cli::parse_duration(option, text, /*may_be_zero=*/true).count();
  });
}

}  // namespace sf::python
