#include "fuzz/cli/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>

#include "fuzz/engine/text.h"
#include "fuzz/property/errors.h"

namespace sf::cli {
namespace {

[[noreturn]] void reject_usage(const std::string& complaint) {
  throw runner::InputError(complaint + "; see --help");
}

/// A lone dash and a negative number are arguments.
bool looks_like_an_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<uint8_t>(word[1])) == 0;
}

bool asks_for_help(std::string_view word) { return word == "-h" || word == "--help"; }

/// One verb's words, sorted but not yet judged.
struct SortedWords {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> values;
  bool wants_help = false;
  /// Kept for later, since a request for help comes before any.
  std::vector<std::string> complaints;
};

std::string unknown_option(const Syntax& verb, std::string_view name) {
  std::vector<std::string> known;
  for (const OptionSyntax& option : verb.options) {
    if (!option.help.empty()) known.push_back(option.name);
  }
  return fmt::format("{} has no option {}; {}", verb.name, engine::excerpt(name),
                     engine::suggest(name, known));
}

SortedWords sort_words(const Syntax& verb, std::span<const std::string> words) {
  SortedWords sorted;
  bool are_options_over = false;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    const auto option = std::ranges::find(verb.options, name, &OptionSyntax::name);
    if (are_options_over || !looks_like_an_option(word)) {
      sorted.arguments.push_back(word);
    } else if (word == "--") {
      are_options_over = true;
    } else if (asks_for_help(word)) {
      sorted.wants_help = true;
    } else if (option == verb.options.end()) {
      sorted.complaints.push_back(unknown_option(verb, name));
    } else if (!option->implied && sorted.values.contains(name)) {
      sorted.complaints.push_back(name + " is given twice; see --help");
    } else if (equals != std::string::npos) {
      sorted.values[name] = word.substr(equals + 1);
    } else if (option->implied) {
      sorted.values[name] = *option->implied;
    } else if (++at < words.size()) {
      sorted.values[name] = words[at];
    } else {
      sorted.complaints.push_back(name + ": expected a value, found nothing");
    }
  }
  return sorted;
}

void check_requirements(const Syntax& verb, const SortedWords& sorted) {
  for (const OptionSyntax& option : verb.options) {
    if (!sorted.values.contains(option.name)) {
      if (option.is_required) reject_usage(option.name + " is required");
      continue;
    }
    for (const std::string& other : option.needs) {
      if (!sorted.values.contains(other)) reject_usage(option.name + " requires " + other);
    }
    for (const std::string& other : option.excludes) {
      if (sorted.values.contains(other)) reject_usage(option.name + " excludes " + other);
    }
  }
  const auto& [name, help, count] = verb.arguments;
  if (count != ArgumentSyntax::Count::any && sorted.arguments.empty())
    reject_usage(name + " is required");
  if (count == ArgumentSyntax::Count::one && sorted.arguments.size() > 1)
    reject_usage(fmt::format("expected one {}, found {}", name, sorted.arguments.size()));
}

void store_words(const Syntax& verb, const SortedWords& sorted) {
  if (!sorted.complaints.empty()) throw runner::InputError(sorted.complaints.front());
  if (verb.set_defaults) verb.set_defaults();
  std::set<std::string> given;
  for (const OptionSyntax& option : verb.options) {
    if (const auto value = sorted.values.find(option.name); value != sorted.values.end()) {
      option.store(value->second);
      given.insert(option.name);
    }
  }
  check_requirements(verb, sorted);
  verb.finish(sorted.arguments, given);
}

/// A term, and beside it the meaning, wrapped.
std::string help_entry(std::string_view term, const std::string& meaning) {
  constexpr size_t indent = 28;
  constexpr size_t width = 100;
  std::string entry;
  std::string line = fmt::format("  {:{}}", term, indent - 2);
  std::istringstream words(meaning);
  for (std::string word; words >> word; line += " " + word) {
    if (line.size() + word.size() < width) continue;
    entry += line + "\n";
    line.assign(indent, ' ');
  }
  return entry + line + "\n";
}

/// `command` is what one types to reach it, such as "shapefuzz corpus add".
std::string help_text(const Syntax& syntax, std::string_view command, std::string_view footer) {
  std::string text = fmt::format("{}\n\nUsage: {} ", syntax.help, command);
  if (syntax.verbs.empty()) {
    const auto& [name, help, count] = syntax.arguments;
    const std::string words = count == ArgumentSyntax::Count::one ? name : name + "...";
    text += count == ArgumentSyntax::Count::any ? "[" + words + "]" : words;
    text += " [OPTION...]\n\n" + help_entry(name, help);
  } else {
    text += "VERB [ARGUMENT...]\n\n";
    for (const Syntax& verb : syntax.verbs) text += help_entry(verb.name, verb.help);
  }
  text += "\nOptions:\n";
  for (const OptionSyntax& option : syntax.options) {
    if (option.help.empty()) continue;
    text += help_entry(option.name + " " + option.value_name,
                       option.help + (option.is_required ? " (required)" : ""));
  }
  if (!syntax.version.empty()) text += help_entry("--version", "Print the version");
  text += help_entry("-h, --help", "Print this help");
  return fmt::format("{}\n{}\n", text, footer);
}

}  // namespace

OptionSyntax& Syntax::option(std::string_view option_name) {
  const auto found = std::ranges::find(options, option_name, &OptionSyntax::name);
  if (found == options.end()) throw std::logic_error(fmt::format("no option {}", option_name));
  return *found;
}

std::vector<std::string> Syntax::verb_names() const {
  std::vector<std::string> names;
  for (const Syntax& verb : verbs) names.push_back(verb.name);
  return names;
}

std::optional<std::string> parse_words(const Syntax& program, std::span<const std::string> words) {
  const Syntax* syntax = &program;
  std::string command = program.name;
  const auto help = [&] { return help_text(*syntax, command, program.footer); };
  for (; !syntax->verbs.empty(); words = words.subspan(1)) {
    if (words.empty()) throw runner::InputError("a verb is needed\n\n" + help());
    const std::string& word = words.front();
    if (asks_for_help(word)) return help();
    if (word == "--version" && !syntax->version.empty()) return syntax->version + "\n";
    if (word.starts_with('-'))
      reject_usage(fmt::format("expected a verb, found the option {}", engine::excerpt(word)));
    const auto verb = std::ranges::find(syntax->verbs, word, &Syntax::name);
    if (verb == syntax->verbs.end()) {
      throw runner::InputError(fmt::format("no verb \"{}\"; {}", engine::excerpt(word),
                                           engine::suggest(word, syntax->verb_names())));
    }
    syntax = &*verb;
    command += " " + word;
  }
  const SortedWords sorted = sort_words(*syntax, words);
  if (sorted.wants_help) return help();
  store_words(*syntax, sorted);
  return std::nullopt;
}

}  // namespace sf::cli
