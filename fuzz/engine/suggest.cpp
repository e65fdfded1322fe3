#include "fuzz/engine/suggest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace sf::engine {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  const auto folded = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replace = diagonal + (folded(letter) == folded(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replace, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) return "there is none here";
  constexpr size_t longest_compared = 256;
  unknown = unknown.substr(0, longest_compared);
  const auto distance = [&](const std::string& name) { return edit_distance(unknown, name); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  const size_t edits = distance(nearest);
  // Any two names of one letter are one edit apart.
  const bool shares_a_letter = edits < std::max(unknown.size(), nearest.size());
  if (shares_a_letter && edits <= std::clamp<size_t>((unknown.size() + 2) / 3, 1, 4)) {
    return fmt::format("did you mean \"{}\"?", nearest);
  }
  constexpr ptrdiff_t most_listed = 16;
  const auto listed = known.begin() + std::min(std::ssize(known), most_listed);
  return fmt::format("expected one of: {}{}", fmt::join(known.begin(), listed, ", "),
                     listed == known.end() ? "" : ", ...");
}

}  // namespace sf::engine
