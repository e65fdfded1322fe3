#include "fuzz/simt/machine/fault.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

namespace sf::simt {
namespace {

/// The others leave a launch no way to go on.
constexpr std::array suppressible = {
    cause::out_of_bounds,  cause::index_overflow, cause::misaligned,    cause::unwritten_shared,
    cause::shared_race,    cause::global_race,    cause::warp_lockstep, cause::divergent_barrier,
    cause::divergent_warp, cause::stream_race};

std::string shortened(const std::string& text) {
  constexpr size_t most = 200;
  return text.size() <= most ? text : text.substr(0, most) + "...";
}

std::string short_name(const SourceLine& line) {
  return fmt::format("{}:{}", line.path.substr(line.path.rfind('/') + 1), line.line);
}

std::vector<std::string> words_of(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool names_cause(const std::string& word, std::string_view wanted, std::string_view where) {
  if (std::ranges::count(suppressible, word) == 0) {
    throw Fault{cause::unsupported, fmt::format("{}: \"{}\" cannot be suppressed; these can: {}",
                                                where, word, fmt::join(suppressible, ", "))};
  }
  return word == wanted;
}

const std::vector<std::string>& lines_of(const std::string& path) {
  // Never destroyed, since kernels may run as the process exits.
  static auto& files = *new std::map<std::string, std::vector<std::string>>;
  const auto [entry, is_new] = files.try_emplace(path);
  if (is_new) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) entry->second.push_back(line);
  }
  return entry->second;
}

bool has_comment_against(std::string_view wanted, const SourceLine& source) {
  constexpr std::string_view mark = "shapefuzz: ignore[";
  const std::vector<std::string>& lines = lines_of(source.path);
  if (source.line < 1 || source.line > std::ssize(lines)) return false;
  const std::string& text = lines[source.line - 1];
  const size_t start = text.find(mark);
  if (start == std::string::npos) return false;
  const std::string rest = text.substr(start + mark.size());
  return std::ranges::count_if(words_of(rest.substr(0, rest.find(']'))), [&](const auto& word) {
           return names_cause(word, wanted, short_name(source));
         }) > 0;
}

/// Entries are CAUSE:KERNEL or CAUSE:FILE:LINE.
bool environment_suppresses(const Fault& fault, const std::vector<SourceLine>& lines) {
  constexpr const char* variable = "SHAPEFUZZ_SUPPRESS";
  const char* entries = std::getenv(variable);
  const std::string plain = fault.kernel.substr(0, fault.kernel.find('<'));
  std::vector<std::string> places = {plain, plain.substr(plain.rfind(':') + 1)};
  for (const SourceLine& line : lines) places.push_back(short_name(line));
  bool is_found = false;
  for (const std::string& entry : words_of(entries == nullptr ? "" : entries)) {
    const size_t colon = entry.find(':');
    if (colon == std::string::npos) {
      throw Fault{cause::unsupported,
                  fmt::format("{}: expected CAUSE:KERNEL or CAUSE:FILE:LINE, found \"{}\"",
                              variable, entry)};
    }
    if (!names_cause(entry.substr(0, colon), fault.cause, variable)) continue;
    is_found = is_found || std::ranges::any_of(places, [&](const std::string& place) {
                 return fnmatch(entry.c_str() + colon + 1, place.c_str(), 0) == 0;
               });
  }
  return is_found;
}

}  // namespace

std::string message_of(const Fault& fault) {
  std::string text = fault.problem;
  if (!fault.kernel.empty()) text += "\nin kernel " + shortened(fault.kernel);
  if (!fault.configuration.empty()) text += " with " + shortened(fault.configuration);
  for (const Fault::Step& step : fault.steps) {
    text += "\n" + step.what;
    if (!step.lines.empty()) text += " at " + short_name(step.lines.front());
    if (step.lines.size() > 1) text += ", called from " + short_name(step.lines.back());
  }
  return text;
}

bool is_suppressed(const Fault& fault) {
  if (std::ranges::count(suppressible, fault.cause) == 0) return false;
  std::vector<SourceLine> lines = {fault.kernel_line};
  for (const Fault::Step& step : fault.steps) {
    lines.insert(lines.end(), step.lines.begin(), step.lines.end());
  }
  return environment_suppresses(fault, lines) ||
         std::ranges::any_of(
             lines, [&](const SourceLine& line) { return has_comment_against(fault.cause, line); });
}

}  // namespace sf::simt
