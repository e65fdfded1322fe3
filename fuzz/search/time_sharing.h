// Shares time among searches, and gives more to those that still make progress.
#pragma once

#include <optional>
#include <vector>

#include "fuzz/workers/settings.h"

namespace sf::runner {

class TimeSharing {
 public:
  struct Turn {
    size_t search = 0;
    Seconds length{};
  };

  TimeSharing(size_t searches, Seconds total);

  /// Each search has one turn before any has two. Nothing once time is up or all are over.
  std::optional<Turn> next(Seconds left) const;
  void record(size_t search, Seconds spent, bool made_progress);
  void close(size_t search) { places_[search].is_open = false; }

 private:
  struct Place {
    bool is_open = true;
    int turns = 0;
    Seconds spent{};
    /// From 0 to 1: how many of its last turns made progress.
    double promise = 1;
    /// Time spent, where a promising search's time counts for less.
    double charged = 0;
  };

  std::vector<Place> places_;
  Seconds shortest_turn_;
};

}  // namespace sf::runner
