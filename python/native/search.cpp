// Searches, and the command line.
#include "fuzz/embed/search.h"

#include <filesystem>

#include "fuzz/cli/outputs.h"
#include "fuzz/cli/quantity.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/embed/after_cuda.h"
#include "fuzz/report/recorded.h"
#include "fuzz/report/reproducer.h"
#include "fuzz/report/text.h"
#include "fuzz/verbs/run.h"
#include "fuzz/workers/argv.h"
#include "python/native/interpreter.h"

namespace sf::python {
namespace {

using namespace py::literals;

embed::Job job_of(const py::dict& options) {
  embed::Job job{
      .settings = {.device = options["device"].cast<std::string>(),
                   .seed = options["seed"].cast<uint64_t>(),
                   .jobs = options["jobs"].cast<int>(),
                   .timeout = runner::Seconds(options["timeout"].cast<double>()),
                   .memory_limit = options["memory"].cast<int64_t>(),
                   .explain_time = runner::Seconds(options["explain_time"].cast<double>()),
                   .keeps_inputs = true,
                   .in_process = options["in_process"].cast<bool>(),
                   .command = "python -m shapefuzz"},
      .cases = options["cases"].cast<std::optional<int64_t>>(),
      .corpus = options["corpus"].cast<std::string>(),
      .out = options["out"].cast<std::string>(),
      .ends_at_first_finding = options["fail_fast"].cast<bool>(),
      .is_a_selection = options["is_a_selection"].cast<bool>()};
  if (!options["time"].is_none()) job.time = runner::Seconds(options["time"].cast<double>());
  return job;
}

py::dict finding_of(const runner::Finding& finding, const record::Finding& recorded,
                    const std::string& text, const std::string& repro) {
  const auto or_none = [](const std::string& words) {
    return words.empty() ? py::object(py::none()) : text_of(words);
  };
  py::dict dims;
  for (const auto& [name, value] : recorded.dims) dims[py::str(name)] = value;
  return py::dict("kind"_a = recorded.kind, "cause"_a = text_of(recorded.cause),
                  "message"_a = text_of(recorded.message), "rate"_a = recorded.rate,
                  "fingerprint"_a = recorded.fingerprint, "known"_a = finding.known.has_value(),
                  "case"_a = py::module_::import("json").attr("loads")(recorded.tree),
                  "dims"_a = dims, "rule"_a = or_none(recorded.rule), "op"_a = or_none(recorded.op),
                  "repro"_a = or_none(repro), "file"_a = or_none(finding.file),
                  "calls_to_find"_a = recorded.calls_to_find,
                  "seconds_to_find"_a = recorded.seconds_to_find,
                  "calls_to_shrink"_a = recorded.calls_to_shrink, "report"_a = text_of(text),
                  "trace"_a = text_of(finding.failure.trace));
}

py::list search(const py::handle& contracts, const py::object& worker, const py::dict& options) {
  Interpreter interpreter(worker);
  embed::Job job = job_of(options);
  job.settings.host = &interpreter;
  py::list results;
  for (const runner::Result& result : embed::search(properties_of(contracts), job)) {
    const record::Result recorded = report::recorded(result, job.settings, job.out);
    py::list findings;
    for (size_t index = 0; index < result.findings.size(); ++index) {
      const runner::Finding& finding = result.findings[index];
      const std::string text =
          report::ResultWriter({.program = ""}).text({.id = result.id, .findings = {finding}});
      const std::string repro =
          finding.inputs.empty()
              ? ""
              : report::reproducer(finding.inputs, finding.failure.message,
                                   report::Language::python, job.settings.device == "cuda");
      findings.append(finding_of(finding, recorded.findings[index], text, repro));
    }
    py::list warnings;
    for (const std::string& warning : result.warnings) warnings.append(text_of(warning));
    results.append(py::dict("id"_a = result.id, "cases"_a = result.cases,
                            "discarded"_a = result.discarded, "seconds"_a = result.seconds,
                            "findings"_a = findings, "warnings"_a = warnings));
  }
  return results;
}

py::list properties_in(const std::string& corpus) {
  py::list pairs;
  for (const runner::CaseFile& file : runner::read_cases(corpus)) {
    pairs.append(py::make_tuple(text_of(file.path), file.property));
  }
  return pairs;
}

/// Properties with names alone. A worker loads the real ones as it opens.
Contract outlined(const std::vector<std::tuple<std::string, int64_t, bool>>& outline) {
  Contract contract;
  for (const auto& [id, cost, needs_device] : outline) {
    contract.properties.push_back({.id = id, .cost = cost, .needs_device = needs_device});
  }
  return contract;
}

int run_command(const py::handle& contracts, const py::object& worker,
                std::vector<std::string> words, const py::dict& options) {
  Interpreter interpreter(worker);
  const runner::ScopedProperties scope(properties_of(contracts));
  std::vector<char*> argv = runner::argv_of(words);
  const int status = verbs::run(static_cast<int>(words.size()), argv.data(),
                                {.default_corpus = options["corpus"].cast<std::string>(),
                                 .host = &interpreter,
                                 .command = options["command"].cast<std::string>()});
  std::fflush(nullptr);
  return status;
}

}  // namespace

void define_search(py::module_& module) {
  module.def("search", &search);
  module.def("properties_in", &properties_in);
  module.def("outlined", &outlined);
  module.def("run_command", &run_command);
  module.def("remove_requested_files", [](std::vector<std::string> words) {
    std::vector<char*> argv = runner::argv_of(words);
    const auto options = cli::parse_options(static_cast<int>(words.size()), argv.data());
    if (options) cli::remove_requested_files(*options);
  });
  module.def("has_started_cuda", &embed::has_started_cuda);
  module.def("as_id_part", &embed::as_id_part);
  module.def("parse_bytes", &cli::parse_bytes);
  module.def("parse_duration", [](const std::string& option, const std::string& text) {
    // A search refuses a zero where it makes no sense, as it does for a number.
    return cli::parse_duration(option, text, cli::Zero::allowed).count();
  });
}

}  // namespace sf::python
