#include "fuzz/cli/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <string>

#include "fuzz/engine/text.h"
#include "fuzz/property/errors.h"
#include "fuzz/record/part.h"

namespace sf::cli {
namespace {

using Units = std::map<std::string, double>;

/// The sum of numbers that each have a unit. Only a lone number may have the empty unit.
std::optional<double> sum_of(std::string_view text, const Units& units) {
  double total = 0;
  text = engine::trimmed(text);
  if (text.empty()) return std::nullopt;
  for (bool first = true; !text.empty(); first = false) {
    double amount = 0;
    const auto [end, error] =
        std::from_chars(text.begin(), text.end(), amount, std::chars_format::fixed);
    if (error != std::errc() || !(amount >= 0)) return std::nullopt;
    text.remove_prefix(static_cast<size_t>(end - text.begin()));
    const size_t next = std::min(text.find_first_of("0123456789"), text.size());
    const std::string unit = engine::usual_spelling(text.substr(0, next));
    text.remove_prefix(next);

    const auto found = units.find(unit);
    if (found == units.end() || (unit.empty() && (!first || !text.empty()))) return std::nullopt;
    total += amount * found->second;
  }
  return total;
}

[[noreturn]] void reject(std::string_view option, std::string_view text,
                         std::string_view expected) {
  throw runner::InputError(fmt::format("{}: expected {}, found \"{}\"", option, expected, text));
}

}  // namespace

runner::Seconds parse_duration(std::string_view option, std::string_view text, Zero zero) {
  Units units = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  const Units words = {{"sec", 1},   {"second", 1},  {"min", 60},   {"minute", 60},
                       {"hr", 3600}, {"hour", 3600}, {"day", 86400}};
  for (const auto& [word, seconds] : words) units[word] = units[word + "s"] = seconds;
  constexpr double a_year = 365 * 86400.0;
  const std::optional<double> seconds = sum_of(text, units);
  if (!seconds || *seconds > a_year)
    reject(option, text, "a duration within a year, such as 250ms, 90s, 10m or 8h");
  if (*seconds == 0 && zero == Zero::refused) reject(option, text, "a duration above zero");
  return runner::Seconds(*seconds);
}

int64_t parse_bytes(std::string_view option, std::string_view text) {
  const Units units = {{"m", 0x1p20}, {"mb", 0x1p20}, {"mib", 0x1p20},
                       {"g", 0x1p30}, {"gb", 0x1p30}, {"gib", 0x1p30}};
  const double bytes = sum_of(text, units).value_or(0);
  if (bytes < 0x1p20 || bytes > 0x1p60)
    reject(option, text, "a size with its unit, such as 512M or 4G");
  return static_cast<int64_t>(bytes);
}

uint64_t parse_count(std::string_view option, std::string_view text, uint64_t lo, uint64_t hi) {
  uint64_t count = 0;
  text = engine::trimmed(text);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < lo || count > hi) {
    reject(option, text, fmt::format("a whole number in {}..{}", lo, hi));
  }
  return count;
}

Shard parse_shard(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    throw runner::InputError(fmt::format("--shard: expected I/N, such as 1/4, found \"{}\"", text));
  }
  const uint64_t count =
      parse_count("--shard, after the /", text.substr(slash + 1), 1, record::most_shards);
  return {static_cast<int>(parse_count("--shard, before the /", text.substr(0, slash), 1, count)),
          static_cast<int>(count)};
}

}  // namespace sf::cli
