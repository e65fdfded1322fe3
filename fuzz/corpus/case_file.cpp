#include "fuzz/corpus/case_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"
#include "fuzz/corpus/requirement.h"
#include "fuzz/engine/bytes.h"
#include "fuzz/engine/expression.h"
#include "fuzz/engine/text.h"

namespace sf::runner {
namespace {

using engine::CaseError;

std::string text_field(const Json& json, const char* name) {
  if (!json.contains(name)) return {};
  if (!json[name].is_string()) {
    throw CaseError(fmt::format("{}: expected text, found {}", name, json[name].type_name()));
  }
  return json[name].get<std::string>();
}

std::string word_field(const Json& json, const char* name) {
  return std::string(engine::trimmed(text_field(json, name)));
}

void check_fields(const Json& json) {
  if (!json.is_object())
    throw CaseError(fmt::format("expected an object, found {}", json.type_name()));
  // Before the other fields, since a later format may have some that this one lacks.
  if (json.contains("format") && json["format"] != format_version) {
    const Json& format = json["format"];
    const bool is_newer = format.is_number_integer() && format > format_version;
    throw CaseError(fmt::format("format: expected {}, found {}{}", format_version,
                                engine::excerpt(format.dump()),
                                is_newer ? "; the file needs a newer shapefuzz" : ""));
  }
  const std::vector<std::string> fields = {"format",      "property",  "case", "expect",
                                           "fingerprint", "statement", "when", "requires",
                                           "digest",      "note"};
  for (auto field = json.begin(); field != json.end(); ++field) {
    if (std::ranges::count(fields, field.key()) == 0) {
      throw CaseError(field.key() + ": no such field; " + engine::suggest(field.key(), fields));
    }
  }
  for (const char* required : {"format", "property", "case"}) {
    if (!json.contains(required))
      throw CaseError(fmt::format("the field \"{}\" is missing", required));
  }
}

std::vector<std::string> read_requirements(const Json& json) {
  const Json list = json.value("requires", Json::array());
  if (!list.is_array() || !std::ranges::all_of(list, &Json::is_string)) {
    throw CaseError(R"(requires: expected a list of text, such as ["cuda", "torch>=2.14"])");
  }
  auto requirements = list.get<std::vector<std::string>>();
  for (std::string& requirement : requirements) {
    requirement = engine::usual_spelling(requirement);
    why_unmet(requirement, {});
  }
  return requirements;
}

/// An id goes into warnings and records too, and not only into a refusal.
std::string checked_id(std::string id) {
  constexpr size_t longest_id = 1000;
  if (id.size() <= longest_id) return id;
  throw CaseError(fmt::format(R"(property: an id has at most {} bytes; found "{}")", longest_id,
                              engine::excerpt(id)));
}

CaseFile from_json(const Json& json) {
  check_fields(json);
  const std::string expect =
      json.contains("expect") ? engine::usual_spelling(text_field(json, "expect")) : "pass";
  if (expect != "pass" && expect != "fail") {
    throw CaseError(
        fmt::format(R"(expect: expected "pass" or "fail", found "{}")", engine::excerpt(expect)));
  }
  CaseFile file{.property = checked_id(word_field(json, "property")),
                .expects_failure = expect == "fail",
                .fingerprint = word_field(json, "fingerprint"),
                .statement = word_field(json, "statement"),
                .when = word_field(json, "when"),
                .requirements = read_requirements(json),
                .digest = word_field(json, "digest"),
                .note = text_field(json, "note"),
                .tree = to_tree(json["case"], "case")};
  try {
    if (!file.when.empty()) std::ignore = engine::Expression(file.when);
  } catch (const engine::ExpressionError& error) {
    throw CaseError(fmt::format("when: {}", error.what()));
  }
  return file;
}

}  // namespace

std::string CaseFile::device() const {
  for (const char* name : {"cpu", "cuda", "simt"}) {
    if (std::ranges::count(requirements, name) > 0) return name;
  }
  return {};
}

bool has_case_file_name(const std::filesystem::path& path) {
  return engine::usual_spelling(path.extension().string()) == ".json";
}

CaseFile parse_case_file(std::string_view text, const std::string& path) {
  try {
    CaseFile file = from_json(parse_json(text));
    file.path = path;
    return file;
  } catch (const CaseError& error) {
    throw BadFile(path + ": " + error.what());
  }
}

CaseFile read_case_file(const std::filesystem::path& path, const std::string& property) {
  const std::string text = read_file(path);
  if (!has_case_file_name(path)) {
    const std::string named(engine::property_of_fuzz_input(text));
    if (!named.empty() || !property.empty()) {
      return {.path = path, .property = property.empty() ? named : property, .fuzz_input = text};
    }
    if (path.filename().string().starts_with("crash-")) {
      throw BadFile(path.string() +
                    ": this crash file does not name its property; give --property");
    }
  }
  return parse_case_file(text, path.string());
}

std::string to_text(const CaseFile& file) {
  Json json = {{"format", format_version},
               {"property", file.property},
               {"expect", file.expects_failure ? "fail" : "pass"}};
  const auto add = [&](const char* name, const auto& value) {
    if (!value.empty()) json[name] = value;
  };
  add("fingerprint", file.fingerprint);
  add("statement", file.statement);
  add("when", file.when);
  add("requires", file.requirements);
  add("digest", file.digest);
  add("note", file.note);
  json["case"] = to_json(file.tree);
  return to_text(json);
}

std::string tree_text(const engine::Node& plain) {
  std::string text = to_text(to_json(plain));
  text.pop_back();
  return text;
}

engine::Node parse_tree(std::string_view json) { return to_tree(parse_json(json), "case"); }

}  // namespace sf::runner
