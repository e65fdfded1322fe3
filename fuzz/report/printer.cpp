#include "fuzz/report/printer.h"

#include <fmt/format.h>

#include "fuzz/corpus/escape.h"

namespace sf::report {

using runner::Finding;
using runner::Result;
using runner::Status;

Printer::Printer(std::FILE* out, TextStyle style)
    : out_(out),
      writer_({is_terminal(fileno(out)) && std::getenv("NO_COLOR") == nullptr,
               std::move(style.program), std::move(style.replay_options)}) {}

void Printer::on_saved_finding(const runner::CaseFile& /*file*/, const Result& result) {
  if (result.status != Status::stale) return;
  clear();

  fmt::print(out_, "note  a saved finding no longer applies: {}\n",
             runner::printable(reason_with_file(result)));
}

void Printer::on_update(const Result& result) {
  Result news{.id = result.id};
  std::ranges::copy_if(result.findings, std::back_inserter(news.findings),
                       [](const Finding& finding) { return !finding.known && finding.is_shrunk; });
  if (!news.findings.empty()) on_result(news);
}

void Printer::on_result(const Result& result) {
  clear();
  // A mistake in a file goes where a compiler's would.
  if (result.status == Status::stale && !result.file.empty() &&
      result.reason.starts_with(result.file)) {
    return fmt::print(stderr, "shapefuzz: {}\n", runner::printable(result.reason));
  }
  Result unseen = result;
  const size_t repeats = std::erase_if(unseen.findings, [&](const Finding& finding) {
    return result.file.empty() && !finding.file.empty() && !printed_.insert(finding.file).second;
  });
  if (repeats > 0 && unseen.findings.empty() && result.reason.empty() && result.warnings.empty())
    return;
  fmt::print(out_, "{}", writer_.text(unseen));
  std::fflush(out_);
}

}  // namespace sf::report
