#include "fuzz/search/findings.h"

#include <fmt/format.h>

#include "fuzz/corpus/files.h"
#include "fuzz/corpus/place.h"
#include "fuzz/corpus/requirement.h"
#include "fuzz/engine/large/large.h"
#include "fuzz/engine/order.h"
#include "fuzz/engine/plain.h"

namespace sf::runner {
namespace {

constexpr std::string_view flaky_note = "Flaky";

}  // namespace

Finding finding_of(CaseRunner& cases, const engine::Case& item, const Failure& failure) {
  Finding finding{.failure = failure,
                  .fingerprint = fingerprint(cases.property(), failure),
                  .tree = to_plain(item.tree),
                  .dims = item.dims,
                  .shown = cases.show(item.tree),
                  .replay_options = replay_options(cases.settings())};
  finding.identity = identity_of(
      {.property = cases.property(), .fingerprint = finding.fingerprint, .tree = finding.tree});
  return finding;
}

Finding confirm(CaseRunner& cases, const engine::Case& item, const Failure& failure,
                const KnownFault* known) {
  const Settings& settings = cases.settings();
  const bool is_costly = failure.is_slow() || is_very_large(item.tree);
  const int runs_to_trust = is_costly || known != nullptr ? 1 : 4;
  const int runs_for_a_rate = is_costly ? 4 : 20;
  Failure in_full = failure;
  int runs = 0;
  int recurred = 0;
  for (; runs < (recurred == runs ? runs_to_trust : runs_for_a_rate); ++runs) {
    settings.progress("confirming", runs);
    cases.stop_worker();
    Verdict verdict =
        cases.run({.tree = item.tree, .full_report = recurred == 0}, settings.timeout);
    if (failure.kind != FailureKind::timeout) verdict = cases.unless_warming_up(verdict, item.tree);
    if (verdict.outcome != Outcome::fail || symptom_of(verdict.failure) != symptom_of(failure))
      continue;
    if (recurred++ == 0) in_full = verdict.failure;
  }
  Finding finding = finding_of(cases, item, in_full);
  finding.rate = static_cast<double>(recurred) / runs;
  finding.statement = statement_of(in_full);
  constexpr int64_t most_kept_elements = 1 << 20;
  if (settings.keeps_inputs && complexity(item.tree).array_elements <= most_kept_elements) {
    finding.inputs = cases.inputs(item.tree);
  }
  if (known != nullptr) finding.known = *known;
  return finding;
}

void save(const CaseRunner& cases, Finding& finding, RunHistory& history) {
  const Settings& settings = cases.settings();
  if (settings.out.empty()) return;
  CaseFile file{.property = cases.property(),
                .expects_failure = finding.known.has_value(),
                .fingerprint = finding.fingerprint,
                .statement = finding.statement,
                .when = finding.known ? finding.known->when : "",
                .digest = finding.shown.digest,
                .tree = finding.tree};
  if (finding.rate < 1) {
    file.note =
        fmt::format("{}: it recurred in {:.0f}% of fresh workers.", flaky_note, 100 * finding.rate);
  }
  std::string ending = finding.is_shrunk ? ".json" : unshrunk_ending;
  if (!settings.device.is_cpu()) {
    file.requirements.emplace_back(settings.device.name);
    ending = fmt::format(".{}{}", settings.device.name, ending);
  }
  // A program without them has found a device's fault, and can replay it.
  if (finding.failure.kind == FailureKind::sanitizer && settings.has_sanitizers())
    file.requirements.emplace_back(needs_sanitizers);
  const std::filesystem::path path = finding_path(settings.out, file).replace_extension(ending);
  try {
    write_file_durably(path, to_text(file));
    finding.file = path.string();
    finding.is_in_folder = true;
  } catch (const std::system_error&) {
    if (!history.save_error) history.save_error = std::current_exception();
  }
}

bool is_flaky(const CaseFile& file) { return file.note.starts_with(flaky_note); }

std::string replay_options(const Settings& settings) {
  const Settings defaults;
  std::string text;
  if (settings.device != defaults.device) text += fmt::format(" --device {}", settings.device.name);
  if (settings.timeout != defaults.timeout)
    text += fmt::format(" --timeout {}s", settings.timeout.count());
  if (settings.memory_limit != defaults.memory_limit)
    text += fmt::format(" --memory {}M", settings.memory_limit >> 20);
  return text;
}

}  // namespace sf::runner
