#include "fuzz/run/record.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <chrono>

#include "fuzz/corpus/escape.h"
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
namespace {

constexpr int record_format = 1;

template <class Enum, size_t Count>
Enum enum_named(const std::array<std::string_view, Count>& names, const nlohmann::json& name) {
  const auto* found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw std::runtime_error("there is no " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

// Each names the fields that are stored as they are, for reading and for writing.

void finding_fields(auto& it, const auto& field) {
  field("identity", it.identity);
  field("cause", it.failure.cause);
  field("message", it.failure.message);
  field("fingerprint", it.fingerprint);
  field("rate", it.rate);
  field("shrunk", it.is_shrunk);
  field("dims", it.dims);
  field("rule", it.explanation.rule);
  field("op", it.op);
  field("file", it.file);
  field("in_folder", it.is_in_folder);
  field("calls_to_find", it.to_find.calls);
  field("seconds_to_find", it.to_find.seconds);
  field("calls_to_shrink", it.calls_to_shrink);
  field("replay_options", it.replay_options);
}

void result_fields(auto& it, const auto& field) {
  field("id", it.id);
  field("device", it.device);
  field("file", it.file);
  field("reason", it.reason);
  field("warnings", it.warnings);
  field("cases", it.cases);
  field("discarded", it.discarded);
  field("seconds", it.seconds);
  field("branches", it.branches);
  field("traits", it.traits);
  field("findings", it.findings);
  field("features", it.features);
  field("view", it.shown);
}

/// With the edges cut that the failure names.
Picture picture_of(const Finding& finding) {
  Picture picture = finding.shown.picture;
  for (Picture::Edge& edge : picture.edges) {
    edge.cut = edge.cut || (!edge.cut_if.empty() &&
                            finding.failure.message.find(edge.cut_if) != std::string::npos);
  }
  return picture;
}

}  // namespace

void to_json(nlohmann::json& json, const Row& row) {
  json = {
      {"name", printable(row.name)}, {"type", printable(row.type)}, {"text", printable(row.text)}};
}

void from_json(const nlohmann::json& json, Row& row) {
  row = {json.at("name"), json.at("type"), json.at("text")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shown, rows, picture)

void to_json(nlohmann::json& json, const Finding& finding) {
  finding_fields(finding, [&](const char* name, const auto& value) { json[name] = value; });
  json["kind"] = name_of(finding.failure.kind);
  json["symptom"] = printable(symptom_text(finding.failure));
  json["known_as"] = finding.known ? finding.known->file : "";
  json["tree"] = tree_text(finding.tree);
  if (!finding.known && !finding.failure.trace.empty()) json["trace"] = finding.failure.trace;
  json["view"] = Shown{rows_of(finding), picture_of(finding)};
  if (finding.is_in_folder)
    json["file"] = "findings" / std::filesystem::path(finding.file).filename();
}

void from_json(const nlohmann::json& json, Finding& finding) {
  finding_fields(finding, [&](const char* name, auto& value) { json.at(name).get_to(value); });
  finding.failure.trace = json.value("trace", "");
  json.at("view").at("rows").get_to(finding.recorded_rows);
  json.at("view").at("picture").get_to(finding.shown.picture);
  if (const std::string file = json.at("known_as"); !file.empty()) finding.known = {.file = file};
  // The history of nights may hold the identity alone.
  if (json.at("tree").get_ref<const std::string&>().empty()) return;
  finding.tree = parse_tree(json.at("tree").get<std::string>());
  finding.failure.kind = enum_named<FailureKind>(failure_kind_names, json.at("kind"));
}

void to_json(nlohmann::json& json, const Result& result) {
  result_fields(result, [&](const char* name, const auto& value) { json[name] = value; });
  json["status"] = name_of(result.status);
  if (!result.very_large.empty()) json["very_large"] = result.very_large;
}

void from_json(const nlohmann::json& json, Result& result) {
  result_fields(result, [&](const char* name, auto& value) { json.at(name).get_to(value); });
  result.status = enum_named<Status>(status_names, json.at("status"));
  result.very_large = json.value("very_large", std::vector<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceWork::Sample, seconds, branches, traits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceWork, device, properties, seconds_allowed, seconds_spent,
                                   replayed, done, coverage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ratio, name, value, unit, worse, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRecord, verb, night, command, shard, shards, seed, started,
                                   saved, finished, merged, notes, devices, results, ratios,
                                   findings_run)
// NOLINTEND(readability-identifier-naming)

void RunRecord::note(const std::string& sentence) {
  if (std::ranges::count(notes, sentence) == 0) notes.push_back(sentence);
}

void RunRecord::put(Result result) {
  const auto same = std::ranges::find_if(results, [&](const Result& other) {
    return other.file == result.file && other.id == result.id && other.device == result.device;
  });
  (same == results.end() ? results.emplace_back() : *same) = std::move(result);
}

int64_t milliseconds_now() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_1970).count();
}

std::string to_text(const Records& records) {
  nlohmann::json json = {{"format", record_format}, {"parts", records}};
  for (nlohmann::json& stored : json["parts"]) {
    stored["lanes"] = std::move(stored["devices"]);
    stored.erase("devices");
  }
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Records parse_records(std::string_view text, const std::string& path) {
  try {
    nlohmann::json json = nlohmann::json::parse(text);
    if (json.at("format") != record_format) {
      throw std::runtime_error(
          fmt::format("its format is {}, which needs another shapefuzz", json["format"].dump()));
    }
    for (nlohmann::json& stored : json.at("parts"))
      stored["devices"] = std::move(stored.at("lanes"));
    Records records = json.at("parts");
    for (const RunRecord& record : records) {
      if (record.shard < 1 || record.shard > record.shards || record.shards > most_shards) {
        throw std::runtime_error(
            fmt::format("there is no shard {}/{}", record.shard, record.shards));
      }
      if (!record.night.empty() && !is_night_name(record.night)) {
        throw std::runtime_error("its night has a name that no run gives");
      }
    }
    return records;
  } catch (const std::exception& error) {
    throw BadFile(fmt::format("{}: not the record of a run ({}); deleting it loses no finding",
                              path, error.what()));
  }
}

bool is_night_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 && name.front() != '.' &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
         });
}

}  // namespace runner
}  // namespace sf
