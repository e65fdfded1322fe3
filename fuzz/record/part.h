// What one run, or one shard of it, leaves in its folder: docs/formats.md.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <shapefuzz/picture.h>

#include "fuzz/property/row.h"
#include "fuzz/search/status.h"

namespace sf::record {

using runner::Status;

/// A case as a reader sees it.
struct View {
  std::vector<runner::Row> rows;
  Picture picture;
};

struct Finding {
  /// Equal when property, fingerprint and minimal case are.
  std::string identity;
  std::string kind;
  std::string cause;
  std::string message;
  std::string symptom;
  std::string fingerprint;
  double rate = 1;
  /// The corpus file that makes it known; empty for a new one.
  std::string known_as;
  bool shrunk = true;
  /// The case, as JSON.
  std::string tree;
  std::vector<std::pair<std::string, int64_t>> dims;
  /// Each is empty for none.
  std::string rule;
  std::string op;
  std::string file;
  /// Whether `file` is relative to the run's folder, and so moves with it.
  bool in_folder = false;
  int64_t calls_to_find = 0;
  double seconds_to_find = 0;
  int64_t calls_to_shrink = 0;
  View view;
  std::string replay_options;
};

/// As runner::Result.
struct Result {
  std::string id;
  std::string device;
  /// The case file that was replayed; empty for a search.
  std::string file;
  Status status = Status::incomplete;
  std::string reason;
  std::vector<std::string> warnings;
  int64_t cases = 0;
  int64_t discarded = 0;
  double seconds = 0;
  int64_t branches = 0;
  int64_t traits = 0;
  std::vector<Finding> findings;
  std::map<std::string, int64_t> features;
  /// Of a case that was fixed.
  View view;
};

/// A night's work on one device.
struct Lane {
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

struct Part {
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
  std::vector<Lane> lanes;
  std::vector<Result> results;
  std::vector<Ratio> ratios;
  /// The names of the folder's earlier findings that the results account for.
  std::set<std::string> findings_run;

  void note(const std::string& sentence);
  /// Replaces the result of the same id, device and file, if there is one.
  void put(Result result);
};

inline constexpr int record_format = 1;
inline constexpr int most_shards = 10000;

/// It becomes part of a file's name.
bool is_night_name(std::string_view name);
int64_t milliseconds_now();

std::string to_text(const std::vector<Part>& parts);
/// Throws runner::BadFile.
std::vector<Part> parse_parts(std::string_view text, const std::string& path);

}  // namespace sf::record
