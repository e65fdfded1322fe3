#include "bench/faults/catalog.h"

#include <algorithm>

#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"

namespace sf::bench {

std::vector<Fault> read_faults(const std::filesystem::path& folder) {
  std::vector<Fault> faults;
  for (const std::filesystem::path& list : std::filesystem::directory_iterator(folder)) {
    if (list.extension() != ".json") continue;
    const std::string domain = list.stem();
    for (const runner::Json& entry : runner::parse_json(runner::read_file(list))) {
      const std::string right = entry.at("right");
      faults.push_back({.domain = domain,
                        .id = domain + "/" + entry.at("name").get<std::string>(),
                        .file = entry.at("file"),
                        .within = entry.value("within", right),
                        .right = right,
                        .wrong = entry.at("wrong")});
    }
  }
  std::ranges::sort(faults, {}, &Fault::id);
  return faults;
}

}  // namespace sf::bench
