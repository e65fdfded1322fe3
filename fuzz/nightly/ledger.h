// Keeps the folder's record of one lane current, so that a kill loses a few seconds at most.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "fuzz/record/folder.h"
#include "fuzz/workers/settings.h"

namespace sf::nightly {

class Ledger {
 public:
  Ledger(const record::Folder& folder, const std::string& device);

  record::Part& part() { return part_; }
  record::Lane& lane() { return *lane_; }

  /// From here on, time counts against the lane's allowance.
  void start_clock();
  runner::Seconds time_left() const;

  /// Adds what the search had done before the night was resumed. Until `is_final` it is never a
  /// pass.
  void put_search(record::Result result, bool is_final);
  void sample_coverage();

  bool is_due() const;
  void save();

 private:
  double seconds_spent() const;

  const record::Folder& folder_;
  record::Part part_;
  record::Lane* lane_;
  std::map<std::string, record::Result> before_resuming_;
  double seconds_before_;
  std::optional<runner::Clock::time_point> clock_started_;
  runner::Clock::time_point last_saved_ = runner::Clock::now();
};

}  // namespace sf::nightly
