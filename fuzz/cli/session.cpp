#include "fuzz/cli/session.h"

#include <fmt/format.h>

#include <cstdlib>

#include "fuzz/report/escape.h"
#include "fuzz/report/recorded.h"
#include "fuzz/workers/interrupt.h"

namespace sf::cli {
namespace {

report::TextStyle style_of(const Invocation& invocation, const runner::Settings& settings) {
  const Options& options = invocation.options;
  return {
      .colour =
          report::is_terminal(fileno(options.text_out())) && std::getenv("NO_COLOR") == nullptr,
      .program = command_of(invocation),
      .replay_options =
          report::replay_options(settings) +
          (options.property.empty() ? "" : " --property " + report::shell_word(options.property))};
}

}  // namespace

Session::Session(const Invocation& invocation, const runner::Settings& settings)
    : options_(invocation.options),
      writer_(style_of(invocation, settings)),
      keeper_(options_.out, settings.device),
      pool_(connected(settings, invocation)) {
  runner::catch_interrupts();
}

runner::Settings Session::connected(runner::Settings settings, const Invocation& invocation) {
  settings.keeper = &keeper_;
  settings.command = command_of(invocation);
  settings.progress = [this](std::string_view activity, int64_t count) {
    progress_.update(activity, count);
    on_tick_();
  };
  return settings;
}

void Session::begin(size_t position, size_t total, std::string_view subject) {
  progress_.begin(position, total, subject);
  progress_.update("starting", 0);
}

void Session::print(runner::Result result) {
  const size_t repeats = std::erase_if(result.findings, [&](const runner::Finding& finding) {
    return result.file.empty() && !finding.file.empty() && !printed_.insert(finding.file).second;
  });
  if (repeats == 0 || !result.findings.empty() || !result.reason.empty() ||
      !result.warnings.empty()) {
    progress_.clear();
    fmt::print(options_.text_out(), "{}", writer_.text(result));
    std::fflush(options_.text_out());
  }
  keeper_.throw_if_failed();
}

void Session::print_new_findings(runner::Result result) {
  std::erase_if(result.findings, [](const runner::Finding& finding) { return finding.known; });
  result.reason.clear();
  result.warnings.clear();
  if (!result.findings.empty()) print(std::move(result));
  keeper_.throw_if_failed();
}

void Session::print_error(std::string_view message) {
  progress_.clear();
  fmt::print(stderr, "shapefuzz: {}\n", report::printable(message));
}

record::Result Session::recorded(const runner::Result& result) const {
  return report::recorded(result, pool_.settings(), options_.out);
}

}  // namespace sf::cli
