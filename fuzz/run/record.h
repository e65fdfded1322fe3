// What one run, or one shard of it, leaves in its folder: docs/formats.md.
#pragma once

#include <chrono>
#include <set>

#include "fuzz/search/result.h"

namespace sf::runner {

/// A run's work on one device. Only a night fills in more than the properties.
struct DeviceWork {
  /// Summed over the properties.
  struct Sample {
    double seconds = 0;
    int64_t branches = 0;
    int64_t traits = 0;
  };

  std::string device;
  /// Those of all shards.
  std::vector<std::string> properties;
  double seconds_allowed = 0;
  double seconds_spent = 0;
  bool replayed = false;
  bool done = false;
  std::vector<Sample> coverage;
};

/// A benchmark's ratio of speeds, or share of bandwidth. More is better.
struct Ratio {
  std::string name;
  double value = 0;
  std::string unit;
  bool worse = false;
  std::string remark;
};

struct RunRecord {
  std::string verb;
  /// Empty unless the verb is `nightly`.
  std::string night;
  /// A hash of the options that decide what is searched.
  std::string command;
  int shard = 1;
  int shards = 1;
  uint64_t seed = 0;
  /// In milliseconds since 1970.
  int64_t started = 0;
  int64_t saved = 0;
  bool finished = false;
  /// Whether this is a merge's copy.
  bool merged = false;
  std::vector<std::string> notes;
  std::vector<DeviceWork> devices;
  std::vector<Result> results;
  std::vector<Ratio> ratios;
  /// The names of the folder's earlier findings that the results account for.
  std::set<std::string> findings_run;

  void note(const std::string& sentence);
  /// Replaces the result of the same id, device and file, if there is one.
  void put(Result result);
};

using Records = std::vector<RunRecord>;

/// A command that starts this long after a record was saved is the next night's, and no part of it.
inline constexpr std::chrono::milliseconds longest_pause = std::chrono::hours(12);
inline constexpr int most_shards = 10000;

/// It becomes part of a file's name.
bool is_night_name(std::string_view name);
int64_t milliseconds_now();

std::string to_text(const Records& records);
/// Throws BadFile.
Records parse_records(std::string_view text, const std::string& path);

// These make one run of many records. Neither their order nor a repeat changes the outcome.

/// The latest state of each, in order. Of a night's shards it keeps those of `night` alone, or else
/// of the last one: the folder of a shard that did not start still holds the night before.
Records current_records(Records records, const std::string& night);

/// One result for each id, device and file, with each finding once. A shard that is missing or did
/// not finish is `incomplete`, and so is each property that no shard searched.
std::vector<Result> joined_results(const Records& records);

/// Adds the counts and findings of `other`, and takes its status if that is worse.
void add_to(Result& total, const Result& other);

}  // namespace sf::runner
