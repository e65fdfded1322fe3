#include <shapefuzz/find.h>

#include "fuzz/embed/after_cuda.h"
#include "fuzz/embed/rerun.h"
#include "fuzz/embed/search.h"
#include "fuzz/property/backend.h"
#include "fuzz/property/registry.h"
#include "fuzz/report/text.h"

namespace sf::detail {
namespace {

/// Those that the running test has begun.
int searches = 0;

embed::Job job_of(const FindOptions& options) {
  embed::Job job{.settings = {.device = options.device,
                              .seed = options.seed,
                              .jobs = options.jobs,
                              .timeout = runner::Seconds(options.timeout),
                              .memory_limit = options.memory,
                              .explain_time = runner::Seconds(options.explain_time)},
                 .cases = options.cases,
                 .corpus = options.corpus,
                 .out = options.out,
                 .ends_at_first_finding = options.fail_fast};
  if (options.time) job.time = runner::Seconds(*options.time);
  return job;
}

FindResult find_in(std::vector<Property> properties, const FindOptions& options,
                   runner::Backend& backend) {
  const bool is_after_cuda = embed::has_started_cuda();
  if (is_after_cuda && options.device == "cuda") {
    throw embed::CudaStarted("no worker can use the GPU");
  }
  runner::set_backend(backend);
  const std::vector<runner::Result> results = embed::search(std::move(properties), job_of(options));
  if (is_after_cuda) embed::refuse_findings_of_the_fork(results, options.out);
  report::ResultWriter writer({.program = ""});
  FindResult found;
  for (const runner::Result& result : results) {
    found.cases += result.cases;
    found.discarded += result.discarded;
    found.report += writer.text(result);
    for (const runner::Finding& finding : result.findings) {
      (finding.known ? found.known : found.findings)
          .push_back({.property = result.id,
                      .kind = std::string(name_of(finding.failure.kind)),
                      .cause = finding.failure.cause,
                      .message = finding.failure.message,
                      .rate = finding.rate,
                      .fingerprint = finding.fingerprint,
                      .dims = {finding.item.dims.begin(), finding.item.dims.end()},
                      .rule = finding.explanation.rule,
                      .op = finding.culprit,
                      .file = finding.file});
    }
  }
  return found;
}

}  // namespace

FindResult find(Contract contract, const FindOptions& options, runner::Backend& backend) {
  return find_in(embed::named(std::move(contract), options.id), options, backend);
}

FindResult find(const std::string& pattern, const FindOptions& options, runner::Backend& backend) {
  std::vector<Property> properties;
  for (const std::string& id : runner::select_properties({pattern}, options.device)) {
    properties.push_back(runner::find_property(id));
  }
  return find_in(std::move(properties), options, backend);
}

FindOptions for_test(const TestRun& run, FindOptions options) {
  static TestRun last;
  searches = std::exchange(last, run) == run ? searches + 1 : 1;
  if (options.id == FindOptions().id) {
    const std::string number = searches > 1 ? "-" + std::to_string(searches) : "";
    options.id =
        embed::as_id_part(run.suite) + "/" + embed::as_id_part(run.test) + number + "/holds";
  }
  if (options.out.empty()) options.out = "out";
  return options;
}

FindResult search_for_test(const TestRun& run, FindOptions options,
                           const std::function<FindResult(const FindOptions&)>& search) {
  options = for_test(run, std::move(options));
  if (embed::is_rerun()) {
    embed::answer_if_asked_for(run, searches, [&] { return search(options); });
    return {};
  }
  try {
    return search(options);
  } catch (const embed::CudaStarted&) {
    // It may have been an earlier test that started CUDA.
    return embed::search_in_rerun(run, searches);
  }
}

}  // namespace sf::detail
