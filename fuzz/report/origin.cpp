#include "fuzz/report/origin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>
#include <set>
#include <sstream>

namespace sf::report {
namespace {

using runner::Failure;
using runner::FailureKind;

/// From simt's report. A race has two lines, in either order.
std::string kernel_origin(const Failure& failure) {
  static const std::regex kernel_line(R"(^in kernel (\S+))");
  static const std::regex access_line(R"( at (\S+:\d+))");
  std::string kernel;
  std::set<std::string> places;
  std::istringstream lines(failure.message);
  for (std::string line; std::getline(lines, line);) {
    std::smatch match;
    if (std::regex_search(line, match, kernel_line)) kernel = match.str(1);
    if (std::regex_search(line, match, access_line)) places.insert(match.str(1));
  }
  if (kernel.empty() || places.empty()) return {};
  return fmt::format("{} at {} in {}", failure.cause, fmt::join(places, " and "), kernel);
}

std::string frame_origin(const Failure& failure) {
  static const std::regex frame(R"re(  File "((.*-packages/)?(.*))", line (\d+) in (.*))re");
  static const std::regex of_tests(R"(/shapefuzz/_|/_shapefuzz_simt/|/test_[^/]*$|_test\.py$)");
  static const std::regex of_python(R"(^<|/lib/python3[.\d]*/(?!site-packages|dist-packages))");
  std::string in_framework;
  std::istringstream lines(failure.trace);
  for (std::string line; std::getline(lines, line);) {
    std::smatch match;
    if (!std::regex_match(line, match, frame) || std::regex_search(match.str(1), of_python))
      continue;
    if (std::regex_search(match.str(1), of_tests)) break;
    const std::string file = match.str(3);
    std::string place =
        fmt::format("{} at {}:{} in {}", failure.cause, file, match.str(4), match.str(5));
    const bool is_framework = file.starts_with("torch/") || file.starts_with("triton/");
    if (match[2].matched && !is_framework) return place;
    // It may be a helper of the tests, which calls or compares many functions at one line.
    if (failure.cause == "AssertionError" || failure.cause == "Failed") {
      if (is_framework) continue;
      return {};
    }
    const std::string start = failure.message.substr(0, failure.message.find('\n'));
    std::string with_message = fmt::format("{}: {}", place, runner::blanked(start));
    if (!is_framework) return with_message;
    // Every backward pass ends in the same frame.
    if (in_framework.empty() && file.starts_with("torch/autograd/")) return {};
    if (in_framework.empty()) in_framework = with_message;
  }
  return in_framework;
}

}  // namespace

std::string origin_of(const Failure& failure) {
  if (failure.kind == FailureKind::sanitizer) return kernel_origin(failure);
  const bool has_frame =
      failure.kind == FailureKind::exception || failure.kind == FailureKind::crash;
  return has_frame ? frame_origin(failure) : "";
}

}  // namespace sf::report
