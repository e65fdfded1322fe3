#include "fuzz/workers/death.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <optional>

#include "fuzz/engine/hash.h"

namespace sf::runner {
namespace {

constexpr size_t none = std::string_view::npos;

/// What follows the last `marker`, up to the end of its line.
std::optional<std::string_view> line_after(std::string_view text, std::string_view marker) {
  const size_t start = text.rfind(marker);
  if (start == none) return std::nullopt;
  text.remove_prefix(start + marker.size());
  return text.substr(0, text.find('\n'));
}

std::string first_lines(std::string_view text, int count) {
  size_t end = 0;
  while (count-- > 0 && end != none) end = text.find('\n', end + 1);
  return std::string(text.substr(0, end));
}

/// The faulting access and the top of its stack.
std::string sanitizer_excerpt(std::string_view output) {
  size_t start = output.rfind("ERROR: ");
  if (start == none) start = output.rfind("runtime error: ");
  if (start == none) return {};
  output.remove_prefix(start);
  return first_lines(output.substr(0, output.find("\n\n")), 7);
}

std::optional<Failure> read_sanitizer(std::string_view output) {
  const auto summary = line_after(output, "SUMMARY: ");
  const size_t colon = summary ? summary->find("Sanitizer: ") : none;
  if (!summary || colon == none) return std::nullopt;
  const std::string_view error = summary->substr(summary->find(": ", colon) + 2);
  Failure failure{.kind = FailureKind::sanitizer,
                  .cause = std::string(error.substr(0, error.find(' '))),
                  .message = std::string(*summary),
                  .output = sanitizer_excerpt(output)};
  if (failure.cause == "use-after-poison") {
    failure.message += " (the guard bytes around an array are poisoned: this is out of its bounds)";
  }
  if (failure.cause == "out-of-memory" || failure.cause == "allocation-size-too-big") {
    failure.kind = FailureKind::memory;
    failure.cause.clear();
  }
  return failure;
}

/// From the C library's "PROGRAM: FILE:LINE: FUNCTION: Assertion `CONDITION' failed."
std::string failed_assert_in(std::string_view output) {
  while (output.ends_with('\n')) output.remove_suffix(1);
  output.remove_prefix(output.rfind('\n') + 1);
  if (!output.ends_with("' failed.") || output.find(": Assertion `") == none) return {};
  output.remove_prefix(output.find(": ") + 2);
  return std::string(output.substr(0, output.find(": ")));
}

/// A failed `assert`, or else the innermost frame that Python's fault handler printed.
void locate_crash(Failure& failure) {
  failure.source_line = failed_assert_in(failure.output);
  const std::string_view trace = failure.trace;
  if (!failure.source_line.empty()) {
    failure.call_site = engine::combine(0, failure.source_line);
  } else if (const size_t frame = trace.find("  File \""); frame != none) {
    failure.call_site = engine::combine(0, first_lines(trace.substr(frame), 1));
  }
}

/// By name, since the numbers differ between platforms and a fingerprint must not.
std::string signal_name(int signal) {
  constexpr std::array<std::pair<int, std::string_view>, 9> names = {{{SIGSEGV, "SIGSEGV"},
                                                                      {SIGABRT, "SIGABRT"},
                                                                      {SIGBUS, "SIGBUS"},
                                                                      {SIGFPE, "SIGFPE"},
                                                                      {SIGILL, "SIGILL"},
                                                                      {SIGTRAP, "SIGTRAP"},
                                                                      {SIGKILL, "SIGKILL"},
                                                                      {SIGTERM, "SIGTERM"},
                                                                      {SIGPIPE, "SIGPIPE"}}};
  const auto* found = std::ranges::find(names, signal, &decltype(names)::value_type::first);
  return found != names.end() ? std::string(found->second) : fmt::format("signal {}", signal);
}

}  // namespace

std::string last_lines(std::string_view text) {
  constexpr size_t most_bytes = 4096;
  if (text.size() > most_bytes) text.remove_prefix(text.size() - most_bytes);
  int count = 8;
  while (text.ends_with('\n')) text.remove_suffix(1);
  size_t start = text.size();
  while (count-- > 0 && start != none) start = start == 0 ? none : text.rfind('\n', start - 1);
  return std::string(start == none ? text : text.substr(start + 1));
}

Failure with_last_words(Failure failure, std::string_view output) {
  const size_t dump = output.rfind("Fatal Python error: ");
  failure.output = last_lines(output.substr(0, dump));
  if (dump != none) failure.trace = output.substr(dump);
  return failure;
}

Failure read_death(int status, std::string_view output) {
  if (auto failure = read_sanitizer(output)) return *failure;
  Failure failure = with_last_words({.kind = FailureKind::crash}, output);
  if (WIFSIGNALED(status)) {
    failure.cause = signal_name(WTERMSIG(status));
    failure.message = fmt::format("{} ({})", strsignal(WTERMSIG(status)), failure.cause);
    locate_crash(failure);
  } else {
    failure.cause = "exit";
    failure.message = fmt::format("ended the process with status {}", WEXITSTATUS(status));
  }
  return failure;
}

bool may_come_from_outside(const Failure& failure) {
  const auto is_cause = [&](int signal) { return failure.cause == signal_name(signal); };
  return failure.kind == FailureKind::crash &&
         std::ranges::any_of(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGXCPU},
                             is_cause);
}

Failure timed_out(Seconds limit) {
  return {.kind = FailureKind::timeout,
          .message = fmt::format("still running after {:g} s (--timeout)", limit.count())};
}

Failure out_of_memory(int64_t limit) {
  return {.kind = FailureKind::memory,
          .message = fmt::format("used over {} MiB (--memory)", limit >> 20)};
}

}  // namespace sf::runner
