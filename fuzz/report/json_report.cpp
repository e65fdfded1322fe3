#include "fuzz/report/json_report.h"

#include "fuzz/engine/plain.h"
#include "fuzz/store/case_file.h"
#include "fuzz/store/json.h"

namespace sf::report {
namespace {

using store::Json;

Json finding_json(const runner::Finding& finding) {
  Json dims = Json::object();
  for (const auto& [name, value] : finding.item.dims) dims[name] = value;
  return {{"kind", name_of(finding.failure.kind)},
          {"cause", finding.failure.cause},
          {"message", finding.failure.message},
          {"rate", finding.rate},
          {"fingerprint", finding.fingerprint},
          {"known", finding.known.has_value()},
          {"case", store::to_json(to_plain(finding.item.tree))},
          {"dims", dims},
          {"rule", nullptr},
          {"file", finding.file},
          {"calls_to_find", finding.calls_to_find},
          {"calls_to_shrink", finding.calls_to_shrink}};
}

Json result_json(const runner::Result& result) {
  Json json = {{"id", result.id},           {"status", name_of(result.status)},
               {"cases", result.cases},     {"discarded", result.discarded},
               {"seconds", result.seconds}, {"findings", Json::array()}};
  for (const runner::Finding& finding : result.findings)
    json["findings"].push_back(finding_json(finding));
  if (!result.reason.empty()) json["reason"] = result.reason;
  if (!result.file.empty()) json["file"] = result.file;
  if (!result.features.empty()) json["features"] = result.features;
  return json;
}

}  // namespace

std::string json_report(const runner::Settings& settings,
                        const std::vector<runner::Result>& results) {
  Json json = {{"format", store::format_version},
               {"seed", settings.seed},
               {"device", settings.device},
               {"results", Json::array()}};
  for (const runner::Result& result : results) json["results"].push_back(result_json(result));
  return store::to_text(json);
}

}  // namespace sf::report
