#include "fuzz/corpus/json.h"
#include "fuzz/report/recorded.h"
#include "fuzz/report/run.h"

namespace sf::report {
namespace {

using runner::Json;

constexpr int results_format = 1;

Json finding_json(const Run& run, const record::Finding& finding) {
  Json dims = Json::object();
  for (const auto& [name, value] : finding.dims) dims[name] = value;
  return {{"kind", finding.kind},
          {"cause", finding.cause},
          {"message", finding.message},
          {"rate", finding.rate},
          {"fingerprint", finding.fingerprint},
          {"known", !finding.known_as.empty()},
          {"shrunk", finding.shrunk},
          {"case", Json::parse(finding.tree)},
          {"dims", dims},
          {"rule", finding.rule.empty() ? Json() : Json(finding.rule)},
          {"op", finding.op.empty() ? Json() : Json(finding.op)},
          {"file", finding.file.empty() ? Json() : Json(file_of(finding, run.folder))},
          {"calls_to_find", finding.calls_to_find},
          {"seconds_to_find", finding.seconds_to_find},
          {"calls_to_shrink", finding.calls_to_shrink}};
}

Json result_json(const Run& run, const record::Result& result) {
  Json json = {{"id", result.id},
               {"device", result.device},
               {"status", name_of(result.status)},
               {"cases", result.cases},
               {"discarded", result.discarded},
               {"seconds", result.seconds},
               {"findings", Json::array()}};
  for (const record::Finding& finding : result.findings) {
    json["findings"].push_back(finding_json(run, finding));
  }
  if (!result.reason.empty()) json["reason"] = result.reason;
  if (!result.warnings.empty()) json["warnings"] = result.warnings;
  if (!result.file.empty()) json["file"] = result.file;
  if (!result.features.empty()) json["features"] = result.features;
  if (result.branches + result.traits > 0) {
    json["coverage"] = {{"branches", result.branches}, {"traits", result.traits}};
  }
  return json;
}

}  // namespace

std::string json_report(const Run& run) {
  const record::Part& first = run.parts.at(0);
  Json json = {{"format", results_format},
               {"seed", first.seed},
               {"device", first.lanes.empty() ? "cpu" : first.lanes.front().device},
               {"results", Json::array()}};
  for (const record::Result& result : run.results) {
    json["results"].push_back(result_json(run, result));
  }
  return runner::to_text(json);
}

}  // namespace sf::report
