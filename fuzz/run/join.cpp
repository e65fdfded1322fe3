#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "fuzz/run/record.h"

namespace sf::runner {
namespace {

/// A shard that ran again replaces itself. Whole runs all count.
auto identity_in_a_merge(const RunRecord& record) {
  return std::tuple(record.verb, record.night, record.shards, record.shard, record.command,
                    record.shards == 1 ? record.started : 0);
}

std::vector<Result> unfinished_shards(const Records& records) {
  std::vector<Result> results;
  const auto add = [&](int shard, int shards, const char* reason) {
    results.push_back({.id = shards == 1 ? "the run" : fmt::format("shard {}/{}", shard, shards),
                       .status = Status::incomplete,
                       .reason = reason});
  };
  std::map<std::pair<std::string, int>, std::set<int>> present;
  for (const RunRecord& record : records) {
    present[{record.verb, record.shards}].insert(record.shard);
    if (!record.finished) add(record.shard, record.shards, "did not finish");
  }
  for (const auto& [run, shards] : present) {
    for (int shard = 1; shard <= run.second; ++shard) {
      if (!shards.contains(shard)) add(shard, run.second, "is missing");
    }
  }
  return results;
}

}  // namespace

Records current_records(Records records, const std::string& night) {
  std::pair<int64_t, std::string> last;
  for (const RunRecord& record : records) {
    if (!record.night.empty() && record.shards > 1)
      last = std::max(last, {record.started, record.night});
  }
  std::erase_if(records, [&](const RunRecord& record) {
    if (record.night.empty()) return false;
    return night.empty() ? record.shards > 1 && record.night != last.second : record.night != night;
  });
  std::ranges::sort(records, [](const RunRecord& one, const RunRecord& other) {
    if (identity_in_a_merge(one) != identity_in_a_merge(other))
      return identity_in_a_merge(one) < identity_in_a_merge(other);
    return one.saved != other.saved ? one.saved > other.saved : to_text({one}) < to_text({other});
  });
  const auto repeats = std::ranges::unique(records, {}, identity_in_a_merge);
  records.erase(repeats.begin(), repeats.end());
  return records;
}

void add_to(Result& total, const Result& other) {
  total.cases += other.cases;
  total.discarded += other.discarded;
  total.seconds += other.seconds;
  total.branches = std::max(total.branches, other.branches);
  total.traits = std::max(total.traits, other.traits);
  if (total.very_large.empty()) total.very_large = other.very_large;
  for (const auto& [name, count] : other.features) total.features[name] += count;
  for (const Finding& finding : other.findings) {
    if (std::ranges::count(total.findings, finding.identity, &Finding::identity) == 0) {
      total.findings.push_back(finding);
    }
  }
  if (more_urgent(total.status, other.status) != total.status) {
    total.status = other.status;
    total.reason = other.reason;
  }
}

std::vector<Result> joined_results(const Records& records) {
  std::map<std::tuple<std::string, std::string, std::string>, Result> by_place;
  const auto add = [&](const Result& result) {
    const auto [place, is_first] =
        by_place.try_emplace({result.id, result.device, result.file}, result);
    if (!is_first) add_to(place->second, result);
  };
  for (const RunRecord& record : records) std::ranges::for_each(record.results, add);
  for (const RunRecord& record : records) {
    for (const DeviceWork& work : record.devices) {
      for (const std::string& id : work.properties) {
        by_place.try_emplace({id, work.device, ""}, Result{.id = id,
                                                           .device = work.device,
                                                           .status = Status::incomplete,
                                                           .reason = "no shard searched it"});
      }
    }
  }
  std::vector<Result> results = unfinished_shards(records);
  for (auto& [place, result] : by_place) results.push_back(std::move(result));
  return results;
}

}  // namespace sf::runner
