// `plant CATALOG SOURCE COPY` copies a correct target, with each of its faults behind a switch.
// So the faulty variants follow the real code, and stay out of the product.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bench/faults/catalog.h"
#include "fuzz/corpus/files.h"

namespace sf::bench {
namespace {

size_t only_place(std::string_view text, std::string_view part, const Fault& fault) {
  const size_t place = text.find(part);
  if (place == std::string_view::npos || place != text.rfind(part)) {
    throw std::runtime_error(
        fmt::format("fault {}: \"{}\" must appear exactly once", fault.id, part));
  }
  return place;
}

std::string planted(std::string text, std::vector<Fault> faults) {
  // One expression may lie inside another: the longer opens first.
  std::ranges::stable_sort(faults, std::greater(),
                           [](const Fault& fault) { return fault.right.size(); });
  std::map<size_t, std::string, std::greater<>> insertions;
  for (const Fault& fault : faults) {
    const size_t start =
        only_place(text, fault.within, fault) + only_place(fault.within, fault.right, fault);
    insertions[start] +=
        fmt::format("(::sf::bench::is_planted(\"{}\") ? ({}) : (", fault.id, fault.wrong);
    insertions[start + fault.right.size()] += "))";
  }
  for (const auto& [place, insertion] : insertions) text.insert(place, insertion);
  return "#include \"bench/faults/planted.h\"\n" + text;
}

void plant(const char* catalog, const std::filesystem::path& source, const char* copy) {
  std::vector<Fault> faults = read_faults(catalog);
  std::erase_if(faults, [&](const Fault& fault) {
    return fault.domain != source.parent_path().filename() || fault.file != source.filename();
  });
  runner::write_file(copy, planted(runner::read_file(source), faults));
}

}  // namespace
}  // namespace sf::bench

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("usage: plant CATALOG SOURCE COPY");
    sf::bench::plant(argv[1], argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "plant: {}\n", error.what());
    return 1;
  }
}
