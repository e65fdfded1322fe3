// Properties, by id.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

namespace sf::runner {

using Properties = std::span<const Property>;

/// Those of SHAPEFUZZ_TARGET and SHAPEFUZZ_PROPERTY. The first call makes every contract; it throws
/// CannotRun if one of them throws.
Properties registered_properties();

/// The properties under their full ids: `id` for one without a name, else `id`'s first two parts
/// and the name.
std::vector<Property> named(Contract contract, const std::string& id);
/// With `_` for whatever a part of an id cannot hold.
std::string as_id_part(std::string name);
/// Throws CannotRun for a malformed id, or one that two properties share.
std::vector<Property> sorted_and_checked(std::vector<Property> properties);

/// Null if there is none.
const Property* property_named(Properties properties, std::string_view id);
/// Throws InputError, with a suggestion.
const Property& find_property(Properties properties, std::string_view id);

/// "domain/target", of "domain/target/property".
std::string target_of(const std::string& id);
bool share_a_contract(Properties properties, const std::string& one, const std::string& other);

/// As a prefix or as a glob.
bool matches(const std::string& pattern, const std::string& id);
/// The ids that any pattern matches; all of them for no pattern. A comparison with the CPU is left
/// out where `is_on_cpu`. Throws InputError for a pattern that matches nothing.
std::vector<std::string> select_properties(
    Properties properties, const std::vector<std::string>& patterns,
    const std::function<bool(const std::string& id)>& is_on_cpu);

}  // namespace sf::runner
