// A run as a reader wants it, in order of urgency. The page and the summary are made from this.
// Its text may hold anything that a target printed, so each writer escapes all of it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <shapefuzz/picture.h>

#include "fuzz/property/trial.h"

namespace sf::report {

/// In the order shown.
enum class Section : uint8_t { new_finding, regression, unfinished, fixed, known };

/// A finding, a case that was fixed, a slower benchmark, or something that did not run to its end.
struct Entry {
  using Row = runner::Row;

  Section section = Section::new_finding;
  /// A property's id, a benchmark's name or "shard 3/4".
  std::string subject;
  /// "cpu", "simt", "cuda" or empty.
  std::string device;
  /// One line, such as "wrong result, no exception".
  std::string symptom;
  /// The earlier night on which a new finding was first seen; empty if there is none.
  std::string since;
  std::vector<Row> rows;
  Picture picture;
  /// For a shell; empty if there is nothing to replay.
  std::string command;
  /// How many other findings have its origin. Its rows list them.
  int64_t repeats = 0;
};

struct Plot {
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Series {
    std::string name;
    /// In order of x.
    std::vector<Point> points;
  };

  std::string title;
  /// The names of x = 0, 1, 2 and so on. Without them, x is a time in seconds.
  std::vector<std::string> x_names;
  std::string y_unit;
  std::vector<Series> series;
};

/// The search of one property on one device.
struct Searched {
  std::string id;
  std::string device;
  std::string status;
  int64_t cases = 0;
  double seconds = 0;
  /// Branches and traits that the fuzzer reached; 0 without one.
  int64_t coverage = 0;
  std::string very_large;
};

struct Digest {
  /// Such as "Night 2026-03-01".
  std::string title;
  /// Such as "2 new findings, 1 regression" or "Nothing new".
  std::string verdict;
  /// Such as "157 properties" and "seed 3".
  std::vector<std::string> facts;
  /// Sentences on what limited the run, such as that it had no libFuzzer.
  std::vector<std::string> notes;
  /// In order of section.
  std::vector<Entry> entries;
  std::vector<Plot> coverage;
  std::vector<Plot> benchmarks;
  std::vector<Searched> searched;
};

}  // namespace sf::report
