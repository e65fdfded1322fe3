// The program's properties, by id.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <shapefuzz/property.h>

namespace sf::runner {

/// Sorted by id. The first call makes every registered contract; it throws CannotRun if one of
/// them throws, or if two properties share an id.
const std::vector<Property>& all_properties();

/// While one lives, its properties are the program's, in place of the registered ones.
class ScopedProperties {
 public:
  explicit ScopedProperties(std::vector<Property> properties);
  ScopedProperties(const ScopedProperties&) = delete;
  ScopedProperties& operator=(const ScopedProperties&) = delete;
  ~ScopedProperties();

 private:
  std::vector<Property> properties_;
  const std::vector<Property>* outer_;
};

/// How many of a property's cases cost as much as `cases` ordinary ones.
int64_t share_of(int64_t cases, std::string_view id);

/// Throws InputError, with a suggestion.
const Property& find_property(std::string_view id);

/// "domain/target", of "domain/target/property".
std::string target_of(const std::string& id);

/// Whether the program has both, as properties of one contract.
bool share_a_contract(const std::string& one, const std::string& other);

/// As a prefix or as a glob.
bool matches(const std::string& pattern, const std::string& id);

/// The ids that any pattern matches; all of them for no pattern.
/// Throws InputError for a pattern that matches nothing.
std::vector<std::string> select_properties(const std::vector<std::string>& patterns,
                                           std::string_view device = "cpu");

}  // namespace sf::runner
