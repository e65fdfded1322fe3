#include "fuzz/record/open_findings.h"

#include <algorithm>
#include <set>

#include "fuzz/corpus/case_file.h"
#include "fuzz/corpus/files.h"

namespace sf::record {

namespace fs = std::filesystem;

std::vector<Result> findings_not_run(const Folder& folder, const std::vector<Part>& parts) {
  std::vector<Result> results;
  if (std::ranges::count(parts, "nightly", &Part::verb) == 0) return results;
  std::set<fs::path> were_run;
  for (const Part& part : parts) {
    were_run.insert(part.findings_run.begin(), part.findings_run.end());
    for (const Result& result : part.results) {
      for (const Finding& finding : result.findings) {
        were_run.insert(fs::path(finding.file).filename());
      }
    }
  }
  for (const fs::path& path : folder.findings()) {
    if (were_run.contains(path.filename())) continue;
    Result result{.id = "a finding", .device = "cpu", .file = path};
    try {
      const runner::CaseFile file = runner::read_case_file(path);
      if (file.expects_failure) continue;
      result.id = file.property;
      if (!file.device().empty()) result.device = file.device();
      result.reason =
          "a finding that this night did not run; replay it, or delete it to dismiss it";
    } catch (const runner::BadFile& error) {
      if (!fs::exists(path)) continue;
      result.status = Status::error;
      result.reason = error.what();
    }
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace sf::record
