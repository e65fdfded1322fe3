#include "fuzz/engine/suggest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fuzz/engine/spelling.h"

namespace sf::engine {
namespace {

/// How many letters are left of the longer word, without the start and the end that both share.
size_t typo_length(std::string_view one, std::string_view other) {
  const size_t start = std::ranges::mismatch(one, other).in1 - one.begin();
  one.remove_prefix(start);
  other.remove_prefix(start);
  const size_t end =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  return std::max(one.size(), other.size()) - end;
}

}  // namespace

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) return "there is none here";
  const std::string typed = usual_spelling(unknown);
  const auto distance = [&](const std::string& name) {
    return typo_length(typed, usual_spelling(name));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  const size_t edits = distance(nearest);
  // Any two names of one letter are one edit apart.
  const bool shares_a_letter = edits < std::max(typed.size(), nearest.size());
  if (shares_a_letter && edits <= std::clamp<size_t>((typed.size() + 2) / 3, 1, 4)) {
    return fmt::format("did you mean \"{}\"?", nearest);
  }
  constexpr ptrdiff_t most_listed = 16;
  const auto listed = known.begin() + std::min(std::ssize(known), most_listed);
  return fmt::format("expected one of: {}{}", fmt::join(known.begin(), listed, ", "),
                     listed == known.end() ? "" : ", ...");
}

}  // namespace sf::engine
