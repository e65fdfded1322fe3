// Finds work on two streams that shares bytes, with no wait between.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fuzz/simt/machine/launch.h"

namespace sf::simt {

struct Stream;

/// The work that is sure to have finished. Serials count the work of all streams.
class Past {
 public:
  /// All work up to this.
  explicit Past(uint64_t serial = 0) : all_until_(serial) {}

  bool has(const Stream* stream, uint64_t serial) const;
  /// With all that the stream did before.
  void add(const Stream* stream, uint64_t serial);
  void add(const Past& other);

 private:
  uint64_t all_until_;
  std::vector<std::pair<const Stream*, uint64_t>> latest_;
};

/// A piece of work's place among the rest.
struct Turn {
  const Stream* stream;
  uint64_t serial;
  Past past;
};

/// Throws Fault if work that has run, and is not in the turn's past, conflicts with it.
/// `what` is such as "a copy". A kernel gives its launch instead.
void note_footprint(const Turn& turn, Footprint footprint, const std::string& what,
                    const Launch* launch = nullptr);

}  // namespace sf::simt
