#include <algorithm>
#include <cstring>

#include "fuzz/simt/machine/races.h"

namespace sf::simt {
namespace {

template <class Counts>
void add_cells(Footprint& footprint, size_t first, uint32_t cell, const Stamps* cells, size_t which,
               const Counts& counts) {
  if (cells == nullptr) return;
  const size_t last = std::min(first + Page::size, footprint.buffer->size);
  std::vector<Footprint::Range>& ranges = footprint.ranges;
  // Kept out of the vector while it grows, which lets it stay in registers.
  Footprint::Range open{first, first};
  const auto close = [&] {
    if (open.begin == open.end) return;
    if (ranges.empty() || ranges.back().end != open.begin || ranges.back().site != open.site)
      return ranges.push_back(open);
    ranges.back().end = open.end;
  };
  for (size_t begin = first; begin < last; begin += cell) {
    const Stamp& stamp = (*cells++)[which];
    const size_t end = std::min(begin + cell, last);
    if (stamp.time == 0 || !counts(begin, end)) continue;
    if (open.end != begin || open.site != stamp.site) {
      close();
      open = {begin, end, stamp.site};
    }
    open.end = end;
  }
  close();
}

}  // namespace

std::vector<Footprint> Races::footprints() const {
  std::vector<Footprint> all;
  for (Buffer* buffer : touched_) {
    std::array<Footprint, 3> parts = {
        {{buffer, Footprint::read}, {buffer, Footprint::write}, {buffer, Footprint::atomic}}};
    for (size_t first = 0; first < buffer->size; first += Page::size) {
      const Page& page = buffer->history->pages[first / Page::size];
      const auto has_changed = [&](size_t begin, size_t end) {
        // By hand, since a call for each cell would cost more than the store did.
        while (begin < end && buffer->data[begin] == page.before[begin - first]) ++begin;
        return begin < end;
      };
      add_cells(parts[0], first, page.cell, page.reads, 0, [](size_t, size_t) { return true; });
      const size_t bytes = std::min(Page::size, buffer->size - first);
      if (page.writes == nullptr || std::memcmp(page.before, buffer->data + first, bytes) == 0)
        continue;
      add_cells(parts[1], first, page.cell, page.writes, 0, has_changed);
      add_cells(parts[2], first, page.cell, page.writes, 1, has_changed);
    }
    for (Footprint& part : parts) {
      if (!part.ranges.empty()) all.push_back(std::move(part));
    }
  }
  return all;
}

}  // namespace sf::simt
