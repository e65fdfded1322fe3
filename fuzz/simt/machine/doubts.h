// A race or an undefined value is a fault only if it can change an output. The first run of a
// launch notes such doubts. Experiments then run it again with another outcome that a GPU could
// give.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "fuzz/simt/machine/warp.h"

namespace sf::simt {

/// By what its experiment does, in the order in which they are tried.
enum class Doubt : uint8_t {
  /// A read gets the value from before a write that nothing orders before it.
  stale_read,
  /// A read gets the value of a later write, by a thread with a lower number or a higher one. Both
  /// at once could make two threads each act on what the other has yet to do.
  early_read_of_lower,
  early_read_of_higher,
  /// Of two unordered writes, the earlier wins.
  lost_write,
  /// Of many, the second wins, since the first and the last may happen to agree.
  lost_after_second,
  /// These get other junk.
  unwritten,
  absent_lane,
};

class Doubts {
 public:
  /// At an operation and the one that it conflicts with. The first run notes it, with the report
  /// that `describe` makes. True in an experiment that is to act on it.
  template <class Describe>
  bool raise(Doubt kind, uint32_t site, uint32_t other_site, const Describe& describe) {
    const Key key{kind, site, other_site};
    if (experiment_) return kind == *experiment_ && chosen_.contains(key);
    if (key != last_ && seen_.insert(key).second) add(key, describe());
    last_ = key;
    return false;
  }

  bool any() const { return !suspects_.empty(); }
  bool is_trying(Doubt kind) const { return experiment_ == kind; }
  bool is_first_run() const { return !experiment_; }
  std::byte junk() const { return junk_; }

  /// Runs the experiments, and leaves memory as `first` did. Gives the doubt that mattered, if any.
  std::optional<Fault> settle(Run& first);

  /// A write that the first run made after a read, which is known by its address, site and time.
  struct LateWrite {
    ThreadId writer;
    uint32_t site;
    uint32_t size;
    std::array<std::byte, 16> value;
  };
  std::map<std::tuple<uint64_t, uint32_t, Time>, LateWrite> late_writes;

 private:
  using Key = std::tuple<Doubt, uint32_t, uint32_t>;

  void add(const Key& key, Fault fault);
  std::optional<Fault> try_out(Doubt kind, const std::function<bool()>& changes_outcome);

  std::vector<std::pair<Key, Fault>> suspects_;
  std::set<Key> seen_;
  std::optional<Key> last_;
  std::optional<Doubt> experiment_;
  std::set<Key> chosen_;
  std::byte junk_{poison_byte};
};

}  // namespace sf::simt
