#include "tests/support/program.h"

#include <sys/wait.h>

#include <cstdlib>
#include <stdexcept>

#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/files.h"

namespace sf::test {

namespace fs = std::filesystem;

std::vector<nlohmann::json> Finished::findings() const {
  std::vector<nlohmann::json> all;
  for (const nlohmann::json& result : results()) {
    all.insert(all.end(), result["findings"].begin(), result["findings"].end());
  }
  return all;
}

Sandbox::Sandbox() {
  std::string name = (fs::temp_directory_path() / "shapefuzz test XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
  fs::create_directory(path("empty"));
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Finished Sandbox::run(const std::string& program, const std::vector<std::string>& arguments) const {
  using runner::shell_word;
  std::string command = "cd " + runner::shell_word(folder_.string()) + " && " +
                        runner::shell_word((fs::path(SHAPEFUZZ_BIN_DIR) / program).string());
  for (const std::string& argument : arguments) command += " " + runner::shell_word(argument);
  // Some words need quotes that dash lacks.
  const std::string script = path(write(".command", command + " >.stdout 2>.stderr"));
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  const int status = std::system(("bash " + runner::shell_word(script)).c_str());
  return {.status = WEXITSTATUS(status), .out = read(".stdout"), .err = read(".stderr")};
}

std::string Sandbox::write(const std::string& name, const std::string& contents) const {
  runner::write_file(path(name), contents);
  return name;
}

std::string Sandbox::read(const std::string& name) const { return runner::read_file(path(name)); }

std::string source_path(const std::string& name) { return SHAPEFUZZ_SOURCE_DIR "/" + name; }

std::vector<nlohmann::json> findings_of(const std::string& pattern, int seed, int cases) {
  return Sandbox()
      .run("shapefuzz", {"check", pattern, "--no-explain", "--corpus", "empty", "--json", "-",
                         "--seed", std::to_string(seed), "--cases", std::to_string(cases)})
      .findings();
}

std::vector<std::string> never_drawn(const std::string& property,
                                     const std::vector<std::string>& features, int cases) {
  const Finished run = Sandbox().run(
      "shapefuzz", {"check", property, "--stats", "--json", "-", "--cases", std::to_string(cases)});
  const nlohmann::json counts = run.results().at(0).at("features");
  std::vector<std::string> missing = features;
  std::erase_if(missing, [&](const std::string& feature) { return counts.value(feature, 0) > 0; });
  return missing;
}

}  // namespace sf::test
