// Starts python/main.py, which has Hypothesis and the Python package.
#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>

#include "bench/peers/sides.h"

namespace sf::bench {
namespace {

using nlohmann::json;

/// One answer for each order.
json ask_python(const json& orders) {
  // Through the environment, so that no path or signature needs quoting.
  setenv("PEERS_SOURCE", SHAPEFUZZ_SOURCE_DIR, 1);
  setenv("PEERS_BUILD", SHAPEFUZZ_BUILD_DIR, 1);
  setenv("PEERS_ORDERS", orders.dump().c_str(), 1);
  // Hypothesis leaves a cache wherever it runs.
  const char* command =
      R"(cd "$PEERS_BUILD" && "$PEERS_SOURCE/scripts/python.sh" "$PEERS_BUILD" -B )"
      R"("$PEERS_SOURCE/bench/peers/python/main.py" "$PEERS_ORDERS")";
  FILE* python = popen(command, "r");  // NOLINT(bugprone-command-processor): a fixed text.
  if (python == nullptr) throw std::runtime_error("cannot start Python");
  json answers = json::parse(python, nullptr, /*allow_exceptions=*/false);
  if (pclose(python) != 0 || answers.size() != orders.size()) {
    throw std::runtime_error("the Python side failed");
  }
  return answers;
}

}  // namespace

std::vector<Attempts> run_hypothesis(const std::vector<std::string>& names, const Effort& effort) {
  json orders = json::array();
  for (const std::string& name : names) {
    orders.push_back({{"name", name}, {"seeds", effort.seeds}, {"cases", effort.cases}});
  }
  std::vector<Attempts> all;
  for (const json& answer : ask_python(orders)) {
    Attempts& attempts = all.emplace_back();
    for (const json& one : answer) {
      attempts.push_back({one.at("smallest"), one.at("to_find"), one.at("to_shrink"),
                          one.at("to_shape").get<int64_t>()});
    }
  }
  return all;
}

std::vector<PythonRates> python_rates(const std::vector<Fault>& faults, int64_t cases) {
  json orders = json::array();
  for (const Fault& fault : faults) {
    orders.push_back({{"name", fault.name}, {"signature", fault.signature}, {"cases", cases}});
  }
  std::vector<PythonRates> rates;
  for (const json& answer : ask_python(orders)) {
    rates.push_back({answer.at("hypothesis"), answer.at("bare"), answer.at("shapefuzz")});
  }
  return rates;
}

}  // namespace sf::bench
