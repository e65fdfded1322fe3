#include "bench/faults/catalog.h"

#include <algorithm>

#include "fuzz/store/files.h"
#include "fuzz/store/json.h"

namespace sf::bench {

std::vector<Fault> read_faults(const std::filesystem::path& folder) {
  std::vector<Fault> faults;
  for (const std::filesystem::path& list : std::filesystem::directory_iterator(folder)) {
    if (list.extension() != ".json") continue;
    const std::string domain = list.stem();
    for (const store::Json& entry : store::parse_json(store::read_file(list))) {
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
