#include "fuzz/report/recorded.h"

#include <fmt/format.h>

#include "fuzz/corpus/corpus.h"
#include "fuzz/engine/plain.h"
#include "fuzz/report/text.h"

namespace sf::report {
namespace {

namespace fs = std::filesystem;

record::View view_of(const Rows& rows, const Picture& picture) {
  record::View view{.picture = picture};
  for (const auto& row : rows) {
    view.rows.push_back({printable(row.name), printable(row.type), printable(row.text)});
  }
  return view;
}

Picture picture_of(const runner::Finding& finding) {
  Picture picture = finding.shown.picture;
  for (Picture::Edge& edge : picture.edges) {
    edge.cut = edge.cut || (!edge.cut_if.empty() &&
                            finding.failure.message.find(edge.cut_if) != std::string::npos);
  }
  return picture;
}

record::Finding recorded(const std::string& property, const runner::Finding& finding,
                         const fs::path& folder) {
  const runner::CaseFile file{.property = property,
                              .fingerprint = finding.fingerprint,
                              .tree = to_plain(finding.item.tree)};
  const fs::path inside = "findings" / fs::path(finding.file).filename();
  const bool in_folder = !finding.file.empty() && finding.file == folder / inside;
  return {.identity = runner::identity_of(file),
          .kind = std::string(name_of(finding.failure.kind)),
          .cause = finding.failure.cause,
          .message = finding.failure.message,
          .symptom = printable(symptom_text(finding.failure)),
          .fingerprint = finding.fingerprint,
          .rate = finding.rate,
          .known_as = finding.known ? finding.known->file : "",
          .shrunk = finding.is_settled,
          .tree = runner::tree_text(file.tree),
          .dims = finding.item.dims,
          .rule = finding.explanation.rule,
          .op = finding.culprit,
          .file = in_folder ? inside.string() : finding.file,
          .in_folder = in_folder,
          .calls_to_find = finding.to_find.calls,
          .seconds_to_find = finding.to_find.seconds,
          .calls_to_shrink = finding.calls_to_shrink,
          .view = view_of(rows_of(finding), picture_of(finding))};
}

}  // namespace

record::Result recorded(const runner::Result& result, const runner::Settings& settings,
                        const fs::path& folder) {
  record::Result kept{.id = result.id,
                      .device = settings.device,
                      .file = result.file,
                      .status = result.status,
                      .reason = result.reason,
                      .warnings = result.warnings,
                      .cases = result.cases,
                      .discarded = result.discarded,
                      .seconds = result.seconds,
                      .branches = result.branches,
                      .traits = result.traits,
                      .features = result.features,
                      .view = view_of(result.shown.rows, result.shown.picture)};
  for (const runner::Finding& finding : result.findings) {
    kept.findings.push_back(recorded(result.id, finding, folder));
    kept.findings.back().replay_options = replay_options(settings);
  }
  return kept;
}

std::string file_of(const record::Finding& finding, const fs::path& folder) {
  return finding.in_folder ? (folder / finding.file).string() : finding.file;
}

std::string replay_options(const runner::Settings& settings) {
  const runner::Settings defaults;
  std::string text;
  if (settings.device != defaults.device) text += " --device " + settings.device;
  if (settings.timeout != defaults.timeout)
    text += fmt::format(" --timeout {}s", settings.timeout.count());
  if (settings.memory_limit != defaults.memory_limit) {
    text += fmt::format(" --memory {}M", settings.memory_limit >> 20);
  }
  return text;
}

}  // namespace sf::report
