#include <sstream>

#include "fuzz/cli/syntax.h"
#include "fuzz/property/errors.h"
#include "tests/parsers/require.h"

/// The input has a word on each line.
void sf::test::try_input(std::string_view input) {
  std::vector<std::string> words;
  std::istringstream lines{std::string(input)};
  for (std::string word; std::getline(lines, word);) words.push_back(word);

  std::vector<std::string> stored;
  const auto store = [&](const std::string& value) { stored.push_back(value); };
  int finished = 0;
  cli::Syntax add{.name = "add", .arguments = {"FILE", "Cases", cli::ArgumentSyntax::Count::one}};
  add.options = {{.name = "--name", .help = "A name", .store = store, .is_required = true},
                 {.name = "--when", .store = store, .needs = {"--known"}},
                 {.name = "--known", .store = store, .implied = "true", .excludes = {"--pass"}},
                 {.name = "--pass", .store = store, .implied = "true"}};
  add.finish = [&](const std::vector<std::string>& arguments, const std::set<std::string>& given) {
    ++finished;
    require(arguments.size() == 1 && given.contains("--name"), "what is required is missing");
    require(!given.contains("--known") || !given.contains("--pass"), "options exclude each other");
    require(!given.contains("--when") || given.contains("--known"), "an option needs another");
    require(given.size() == stored.size(), "an option is not stored once");
  };
  const cli::Syntax program{
      .name = "program", .verbs = {{.name = "corpus", .verbs = {add}}}, .version = "1"};
  try {
    const bool is_help = cli::parse_words(program, words).has_value();
    require(is_help ? finished == 0 && stored.empty() : finished == 1, "neither help nor a run");
  } catch (const runner::InputError&) {
    require(finished == 0, "a refused command line runs");
  }
}
