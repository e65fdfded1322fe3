#include "fuzz/record/part.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>

#include "fuzz/corpus/files.h"

// NOLINTBEGIN(readability-identifier-naming): the macro's own names.
namespace sf {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture::Cell, text, group)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture::Row, label, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture::Grid, title, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture::Node, label, marked)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture::Edge, from, to, label, cut)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture, grids, nodes, edges, caption)

namespace runner {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, name, type, text)

void to_json(nlohmann::json& json, Status status) { json = name_of(status); }

void from_json(const nlohmann::json& json, Status& status) {
  const auto* found = std::ranges::find(status_names, json.get<std::string>());
  if (found == status_names.end()) throw std::runtime_error("no status " + json.dump());
  status = static_cast<Status>(found - status_names.begin());
}

}  // namespace runner

namespace record {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(View, rows, picture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, identity, kind, cause, message, symptom, fingerprint,
                                   rate, known_as, shrunk, tree, dims, rule, op, file, in_folder,
                                   calls_to_find, seconds_to_find, calls_to_shrink, view,
                                   replay_options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, id, device, file, status, reason, warnings, cases,
                                   discarded, seconds, branches, traits, findings, features, view)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lane::Sample, seconds, branches, traits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lane, device, properties, seconds_allowed, seconds_spent,
                                   replayed, done, coverage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ratio, name, value, unit, worse, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, verb, night, command, shard, shards, seed, started, saved,
                                   finished, merged, notes, lanes, results, ratios, findings_run)
// NOLINTEND(readability-identifier-naming)

void Part::note(const std::string& sentence) {
  if (std::ranges::count(notes, sentence) == 0) notes.push_back(sentence);
}

void Part::put(Result result) {
  const auto same = std::ranges::find_if(results, [&](const Result& other) {
    return other.file == result.file && other.id == result.id && other.device == result.device;
  });
  (same == results.end() ? results.emplace_back() : *same) = std::move(result);
}

int64_t milliseconds_now() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_1970).count();
}

std::string to_text(const std::vector<Part>& parts) {
  const nlohmann::json json = {{"format", record_format}, {"parts", parts}};
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::vector<Part> parse_parts(std::string_view text, const std::string& path) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (json.at("format") != record_format) {
      throw std::runtime_error(
          fmt::format("its format is {}, which needs another shapefuzz", json["format"].dump()));
    }
    auto parts = json.at("parts").get<std::vector<Part>>();
    for (const Part& part : parts) {
      if (part.shard < 1 || part.shard > part.shards || part.shards > most_shards) {
        throw std::runtime_error(fmt::format("there is no shard {}/{}", part.shard, part.shards));
      }
      if (!part.night.empty() && !is_night_name(part.night)) {
        throw std::runtime_error("its night has a name that no run gives");
      }
    }
    return parts;
  } catch (const std::exception& error) {
    throw runner::BadFile(fmt::format(
        "{}: not the record of a run ({}); deleting it loses no finding", path, error.what()));
  }
}

bool is_night_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 && name.front() != '.' &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
         });
}

}  // namespace record
}  // namespace sf
