#include "fuzz/property/registry.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <utility>

#include "fuzz/engine/text.h"
#include "fuzz/property/errors.h"

namespace sf {
namespace {

struct Registration {
  /// The prefix of a target's ids, or the id of a single property.
  std::string name;
  std::function<Contract()> make;
};

std::vector<Registration>& registrations() {
  static std::vector<Registration> all;
  return all;
}

std::vector<std::string> ids_of(const std::vector<Property>& properties) {
  std::vector<std::string> ids;
  ids.reserve(properties.size());
  for (const Property& property : properties) ids.push_back(property.id);
  return ids;
}

/// Ids become folder names, so each part is a plain word.
bool is_valid_id(std::string_view id) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-/";
  return id.find_first_not_of(letters) == std::string_view::npos &&
         std::ranges::count(id, '/') == 2 && !id.starts_with('/') && !id.ends_with('/') &&
         id.find("//") == std::string_view::npos;
}

/// Those of a ScopedProperties.
const std::vector<Property>* stand_ins = nullptr;

std::vector<Property> sorted_and_checked(std::vector<Property> all) {
  std::ranges::sort(all, {}, &Property::id);
  for (size_t i = 0; i < all.size(); ++i) {
    if (!is_valid_id(all[i].id)) {
      throw runner::CannotRun(
          fmt::format("\"{}\" is no property id: it must be domain/target/property, in letters, "
                      "digits, _ and -",
                      all[i].id));
    }
    if (i > 0 && all[i].id == all[i - 1].id) {
      throw runner::CannotRun("two properties have the id " + all[i].id);
    }
  }
  return all;
}

std::vector<Property> make_properties() {
  std::vector<Property> all;
  for (const Registration& registration : registrations()) {
    try {
      for (Property& property : registration.make().properties) {
        property.id = registration.name + (property.id.empty() ? "" : "/" + property.id);
        all.push_back(std::move(property));
      }
    } catch (const runner::InputError& error) {
      throw runner::InputError(fmt::format("{}: {}", registration.name, error.what()));
    } catch (const std::exception& error) {
      throw runner::CannotRun(fmt::format("target {}: {}", registration.name, error.what()));
    }
  }
  return sorted_and_checked(std::move(all));
}

/// The ids cut to as many parts as the pattern has.
std::vector<std::string> prefixes_like(const std::string& pattern) {
  std::set<std::string> prefixes;
  for (const Property& property : runner::all_properties()) {
    size_t end = property.id.find('/');
    for (auto parts = std::ranges::count(pattern, '/'); parts > 0 && end != std::string::npos;
         --parts) {
      end = property.id.find('/', end + 1);
    }
    prefixes.insert(property.id.substr(0, end));
  }
  return {prefixes.begin(), prefixes.end()};
}

std::string hint_for(const std::string& pattern) {
  const std::string further_in = "*/" + pattern;
  for (const Property& property : runner::all_properties()) {
    if (runner::matches(further_in, property.id))
      return fmt::format("did you mean '{}'?", further_in);
  }
  return engine::suggest(pattern, prefixes_like(pattern));
}

}  // namespace

bool detail::register_target(std::string prefix, std::function<Contract()> make) {
  registrations().push_back({std::move(prefix), std::move(make)});
  return true;
}

namespace runner {

std::string target_of(const std::string& id) { return id.substr(0, id.rfind('/')); }

bool share_a_contract(const std::string& one, const std::string& other) {
  const auto is_of_a_contract = [](const std::string& id) {
    return std::ranges::binary_search(all_properties(), id, {}, &Property::id) &&
           std::ranges::count(registrations(), id, &Registration::name) == 0;
  };
  return target_of(one) == target_of(other) && is_of_a_contract(one) && is_of_a_contract(other);
}

bool matches(const std::string& pattern, const std::string& id) {
  // A list of patterns from Windows has a carriage return on each, and a shell completes a folder
  // with a slash.
  std::string bare(engine::trimmed(pattern));
  const std::string ended = id + '/';
  if (ended.starts_with(bare) || fnmatch(bare.c_str(), id.c_str(), 0) == 0) return true;
  bare += bare.ends_with('/') ? "*" : "/*";
  return fnmatch(bare.c_str(), ended.c_str(), 0) == 0;
}

ScopedProperties::ScopedProperties(std::vector<Property> properties)
    : properties_(sorted_and_checked(std::move(properties))),
      outer_(std::exchange(stand_ins, &properties_)) {}

ScopedProperties::~ScopedProperties() { stand_ins = outer_; }

int64_t share_of(int64_t cases, std::string_view id) {
  return cases / std::clamp<int64_t>(find_property(id).cost, 1, cases);
}

const std::vector<Property>& all_properties() {
  if (stand_ins != nullptr) return *stand_ins;
  static const std::vector<Property> all = make_properties();
  return all;
}

const Property& find_property(std::string_view id) {
  const auto found = std::ranges::lower_bound(all_properties(), id, {}, &Property::id);
  if (found == all_properties().end() || found->id != id) {
    throw InputError(fmt::format("no property \"{}\"; {}", engine::excerpt(id),
                                 engine::suggest(id, ids_of(all_properties()))));
  }
  return *found;
}

std::vector<std::string> select_properties(const std::vector<std::string>& patterns,
                                           std::string_view device) {
  if (all_properties().empty()) throw CannotRun("this program has no property");
  std::vector<std::string> ids;
  std::vector<std::string> left_out;
  for (const Property& property : all_properties()) {
    (property.needs_device && device == "cpu" ? left_out : ids).push_back(property.id);
  }
  for (const std::string& pattern : patterns) {
    if (engine::trimmed(pattern).empty()) {
      throw InputError("a pattern is empty; leave it out to mean every property");
    }
    const auto is_match = [&](const std::string& id) { return matches(pattern, id); };
    if (std::ranges::any_of(ids, is_match)) continue;
    if (std::ranges::any_of(left_out, is_match)) {
      throw InputError(
          fmt::format("pattern \"{}\" matches only comparisons with the CPU; add --device cuda or "
                      "--device simt",
                      pattern));
    }
    throw InputError(fmt::format("pattern \"{}\" matches no property; {}", engine::excerpt(pattern),
                                 hint_for(pattern)));
  }
  if (patterns.empty()) return ids;
  std::erase_if(ids, [&](const std::string& id) {
    return std::ranges::none_of(patterns, [&](const std::string& one) { return matches(one, id); });
  });
  return ids;
}

}  // namespace runner
}  // namespace sf
