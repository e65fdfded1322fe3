#include "fuzz/property/registry.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <utility>

#include "fuzz/engine/expression.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/errors.h"

namespace sf::runner {
namespace {

/// Each under the prefix of a target's ids, or the id of a single property.
auto& registrations() {
  static std::vector<std::pair<std::string, std::function<Contract()>>> all;
  return all;
}

bool fits_an_id(char letter) { return engine::is_word_letter(letter) || letter == '-'; }

/// Ids become folder names, so each part is a plain word.
bool is_valid_id(std::string_view id) {
  return std::ranges::count_if(id, fits_an_id) == std::ssize(id) - 2 &&
         std::ranges::count(id, '/') == 2 && !id.starts_with('/') && !id.ends_with('/') &&
         id.find("//") == std::string_view::npos;
}

std::vector<Property> make_properties() {
  std::vector<Property> all;
  for (const auto& [name, make] : registrations()) {
    try {
      for (Property& property : make().properties) {
        property.in_contract = !property.id.empty();
        property.id = name + (property.in_contract ? "/" + property.id : "");
        all.push_back(std::move(property));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    } catch (const std::exception& error) {
      throw CannotRun(fmt::format("target {}: {}", name, error.what()));
    }
  }
  return sorted_and_checked(std::move(all));
}

/// Among the ids, each cut to as many parts as `name` has.
std::string nearest_id(Properties properties, std::string_view name, int64_t slashes) {
  std::set<std::string> prefixes;
  for (const Property& property : properties) {
    size_t end = property.id.find('/');
    for (int64_t left = slashes; left > 0 && end != std::string::npos; --left) {
      end = property.id.find('/', end + 1);
    }
    prefixes.insert(property.id.substr(0, end));
  }
  return engine::suggest(name, {prefixes.begin(), prefixes.end()});
}

bool matches_any(const std::string& pattern, Properties properties) {
  return std::ranges::any_of(properties,
                             [&](const Property& one) { return matches(pattern, one.id); });
}

[[noreturn]] void refuse_pattern(const std::string& pattern, Properties properties) {
  if (matches_any(pattern, properties)) {
    throw InputError(
        fmt::format("pattern \"{}\" matches only comparisons with the CPU; add --device cuda or "
                    "--device simt",
                    pattern));
  }
  const std::string further_in = "*/" + pattern;
  throw InputError(
      fmt::format("pattern \"{}\" matches no property; {}", engine::excerpt(pattern),
                  matches_any(further_in, properties)
                      ? fmt::format("did you mean '{}'?", further_in)
                      : nearest_id(properties, pattern, std::ranges::count(pattern, '/'))));
}

}  // namespace

Properties registered_properties() {
  static const std::vector<Property> all = make_properties();
  return all;
}

std::vector<Property> named(Contract contract, const std::string& id) {
  const std::string target = std::ranges::count(id, '/') == 2 ? target_of(id) : id;
  for (Property& property : contract.properties) {
    property.in_contract = !property.id.empty();
    property.id = property.in_contract ? target + "/" + property.id : id;
  }
  return std::move(contract.properties);
}

std::string as_id_part(std::string name) {
  std::ranges::replace_if(name, std::not_fn(fits_an_id), '_');
  return name.empty() ? "_" : name;
}

std::vector<Property> sorted_and_checked(std::vector<Property> properties) {
  std::ranges::sort(properties, {}, &Property::id);
  for (size_t i = 0; i < properties.size(); ++i) {
    const std::string& id = properties[i].id;
    if (!is_valid_id(id)) {
      throw CannotRun(
          fmt::format("\"{}\" is no property id: it must be domain/target/property, in letters, "
                      "digits, _ and -",
                      id));
    }
    if (i > 0 && id == properties[i - 1].id) throw CannotRun("two properties have the id " + id);
  }
  return properties;
}

const Property* property_named(Properties properties, std::string_view id) {
  const auto found = std::ranges::find(properties, id, &Property::id);
  return found == properties.end() ? nullptr : &*found;
}

const Property& find_property(Properties properties, std::string_view id) {
  if (const Property* found = property_named(properties, id)) return *found;
  throw InputError(
      fmt::format("no property \"{}\"; {}", engine::excerpt(id), nearest_id(properties, id, 2)));
}

std::string target_of(const std::string& id) { return id.substr(0, id.rfind('/')); }

bool share_a_contract(Properties properties, const std::string& one, const std::string& other) {
  const auto is_in_a_contract = [&](const std::string& id) {
    const Property* property = property_named(properties, id);
    return property != nullptr && property->in_contract;
  };
  return target_of(one) == target_of(other) && is_in_a_contract(one) && is_in_a_contract(other);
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

std::vector<std::string> select_properties(
    Properties properties, const std::vector<std::string>& patterns,
    const std::function<bool(const std::string& id)>& is_on_cpu) {
  if (properties.empty()) throw CannotRun("this program has no property");
  std::vector<std::string> ids;
  for (const Property& property : properties) {
    const auto is_match = [&](const std::string& pattern) { return matches(pattern, property.id); };
    if (property.needs_device && is_on_cpu(property.id)) continue;
    if (patterns.empty() || std::ranges::any_of(patterns, is_match)) ids.push_back(property.id);
  }
  for (const std::string& pattern : patterns) {
    if (engine::trimmed(pattern).empty()) {
      throw InputError("a pattern is empty; leave it out to mean every property");
    }
    const auto is_match = [&](const std::string& id) { return matches(pattern, id); };
    if (std::ranges::none_of(ids, is_match)) refuse_pattern(pattern, properties);
  }
  return ids;
}

}  // namespace sf::runner

bool sf::detail::register_target(std::string prefix, std::function<Contract()> make) {
  runner::registrations().emplace_back(std::move(prefix), std::move(make));
  return true;
}
