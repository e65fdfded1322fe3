// What a command line may hold, how it is read, and its help. It uses no parsing library, because
// `pip install` must build it with packages from PyPI alone.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace sf::cli {

/// `--name VALUE` or `--name=VALUE`.
struct OptionSyntax {
  std::string name;
  std::string value_name;
  /// Empty for an option that the help leaves out.
  std::string help;
  std::function<void(const std::string&)> store;
  /// Makes it a flag, which has this value unless one follows `=`, and may be repeated.
  std::optional<std::string> implied;
  bool is_required = false;
  std::vector<std::string> needs;
  std::vector<std::string> excludes;
};

/// The words that are not options.
struct ArgumentSyntax {
  enum class Count : uint8_t { any, one, one_or_more };

  std::string name;
  std::string help;
  Count count = Count::any;
};

/// A program or a verb. It has either verbs, or arguments and options.
struct Syntax {
  std::string name;
  std::string help;
  /// Lists, so that a reference to an entry stays valid.
  std::list<Syntax> verbs;
  ArgumentSyntax arguments;
  /// They are stored in this order, whatever that of the words.
  std::list<OptionSyntax> options;
  /// Runs before the options are stored.
  std::function<void()> set_defaults;
  /// Runs last, with the arguments and the names of the options that were given.
  std::function<void(const std::vector<std::string>&, const std::set<std::string>&)> finish;
  /// What `--version` prints, if it takes that.
  std::string version;
  /// Of a program: ends its help, and that of its verbs.
  std::string footer;

  OptionSyntax& option(std::string_view option_name);
  std::vector<std::string> verb_names() const;
};

/// Reads the words after the program's name. If they ask for the help or the version, it stores
/// nothing and returns that text. Throws InputError.
std::optional<std::string> parse_words(const Syntax& program, std::span<const std::string> words);

}  // namespace sf::cli
