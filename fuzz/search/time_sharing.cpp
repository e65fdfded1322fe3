#include "fuzz/search/time_sharing.h"

#include <algorithm>

namespace sf::runner {
namespace {

/// A turn starts workers and reads a working corpus, so it should be long. A kill loses the counts
/// of one turn, so it should not be too long.
constexpr Seconds longest_turn{60};
/// How many times the share of a search that has stalled goes to one that has not.
constexpr double most_favour = 8;

}  // namespace

TimeSharing::TimeSharing(size_t searches, Seconds total)
    : places_(searches),
      shortest_turn_(std::clamp<Seconds>(total / (8 * std::max<size_t>(searches, 1)), Seconds(1),
                                         longest_turn)) {}

std::optional<TimeSharing::Turn> TimeSharing::next(Seconds left) const {
  if (left <= Seconds(0)) return std::nullopt;
  std::optional<size_t> chosen;
  int waiting = 0;
  int open = 0;
  for (size_t search = 0; search < places_.size(); ++search) {
    const Place& place = places_[search];
    if (!place.is_open) continue;
    ++open;
    waiting += place.turns == 0 ? 1 : 0;
    if (!chosen || place.charged < places_[*chosen].charged) chosen = search;
  }
  if (!chosen) return std::nullopt;
  if (open == 1) return Turn{*chosen, std::min(longest_turn, left)};
  if (waiting > 0) return Turn{*chosen, std::min(shortest_turn_, left / waiting)};
  const Seconds length = std::clamp(places_[*chosen].spent / 2, shortest_turn_, longest_turn);
  return Turn{*chosen, std::min(length, left)};
}

void TimeSharing::record(size_t search, Seconds spent, bool made_progress) {
  Place& place = places_[search];
  ++place.turns;
  place.spent += spent;
  place.promise = made_progress ? 1 : place.promise / 4;
  place.charged += spent.count() / (1 + ((most_favour - 1) * place.promise));
}

}  // namespace sf::runner
