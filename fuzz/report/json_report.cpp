#include "fuzz/corpus/json.h"
#include "fuzz/report/run.h"

namespace sf::report {
namespace {

using runner::Json;

constexpr int results_format = 1;

Json finding_json(const runner::Finding& finding) {
  Json dims = Json::object();
  for (const auto& [name, value] : finding.dims) dims[name] = value;
  return {{"kind", name_of(finding.failure.kind)},
          {"cause", finding.failure.cause},
          {"message", finding.failure.message},
          {"rate", finding.rate},
          {"fingerprint", finding.fingerprint},
          {"known", finding.known.has_value()},
          {"shrunk", finding.is_shrunk},
          {"case", runner::to_json(finding.tree)},
          {"dims", dims},
          {"rule", finding.explanation.rule.empty() ? Json() : Json(finding.explanation.rule)},
          {"op", finding.op.empty() ? Json() : Json(finding.op)},
          {"file", finding.file.empty() ? Json() : Json(finding.file)},
          {"calls_to_find", finding.to_find.calls},
          {"seconds_to_find", finding.to_find.seconds},
          {"calls_to_shrink", finding.calls_to_shrink}};
}

Json result_json(const runner::Result& result) {
  Json json = {{"id", result.id},
               {"device", result.device},
               {"status", name_of(result.status)},
               {"cases", result.cases},
               {"discarded", result.discarded},
               {"seconds", result.seconds},
               {"findings", Json::array()}};
  for (const runner::Finding& finding : result.findings) {
    json["findings"].push_back(finding_json(finding));
  }
  if (!result.reason.empty()) json["reason"] = result.reason;
  if (!result.warnings.empty()) json["warnings"] = result.warnings;
  if (!result.very_large.empty()) json["very_large"] = result.very_large;
  if (!result.file.empty()) json["file"] = result.file;
  if (!result.features.empty()) json["features"] = result.features;
  if (result.branches + result.traits > 0) {
    json["coverage"] = {{"branches", result.branches}, {"traits", result.traits}};
  }
  return json;
}

}  // namespace

std::string json_report(const Run& run) {
  const runner::RunRecord& first = run.records.at(0);
  Json json = {{"format", results_format},
               {"seed", first.seed},
               {"device", first.devices.empty() ? "cpu" : first.devices.front().device},
               {"results", Json::array()}};
  for (const runner::Result& result : run.results) {
    json["results"].push_back(result_json(result));
  }
  return runner::to_text(json);
}

}  // namespace sf::report
