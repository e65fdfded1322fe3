#include "fuzz/cli/keeper.h"

#include <fmt/format.h>

#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/files.h"
#include "fuzz/corpus/requirement.h"
#include "fuzz/engine/plain.h"

namespace sf::cli {

void FileKeeper::keep(const std::string& property, runner::Finding& finding) {
  runner::CaseFile file{.property = property,
                        .expects_failure = finding.known.has_value(),
                        .fingerprint = finding.fingerprint,
                        .statement = finding.statement,
                        .when = finding.known ? finding.known->when : "",
                        .digest = finding.shown.digest,
                        .tree = to_plain(finding.item.tree)};
  if (finding.rate < 1) {
    file.note =
        fmt::format("{}: it recurred in {:.0f}% of fresh workers.", flaky_note, 100 * finding.rate);
  }
  std::string ending = finding.is_settled ? ".json" : runner::unshrunk_ending;
  if (device_ != "cpu") {
    file.requirements.push_back(device_);
    ending = "." + device_ + ending;
  }
  if (finding.failure.kind == runner::FailureKind::sanitizer) {
    file.requirements.emplace_back(runner::needs_sanitizers);
  }
  const std::filesystem::path path = runner::finding_path(out_, file).replace_extension(ending);
  try {
    runner::write_file_durably(path, to_text(file));
    finding.file = path.string();
  } catch (const std::system_error&) {
    if (!error_) error_ = std::current_exception();
  }
}

void FileKeeper::drop(const runner::Finding& finding) {
  std::error_code ignored;
  // Its smaller form may not have been saved.
  if (!error_) std::filesystem::remove(finding.file, ignored);
}

void FileKeeper::throw_if_failed() const {
  if (error_) std::rethrow_exception(error_);
}

}  // namespace sf::cli
