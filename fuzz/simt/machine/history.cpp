// The memory in which a run keeps the stamps of its accesses.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

/// Zeroed memory that lasts until the next run.
class Scratch {
 public:
  template <class Item>
  Item* take(size_t count) {
    std::byte* start = data_ + used_;
    const size_t bytes = ((count * sizeof(Item)) + 15) / 16 * 16;
    used_ += bytes;
    std::memset(start, 0, bytes);
    return reinterpret_cast<Item*>(start);
  }

  void clear() {
    constexpr size_t kept = size_t{128} << 20;
    if (used_ > kept) madvise(data_ + kept, used_ - kept, MADV_DONTNEED);
    used_ = 0;
  }

 private:
  std::byte* data_ = reserve(size_t{1} << 40, PROT_READ | PROT_WRITE);
  size_t used_ = 0;
};

Scratch& scratch() {
  static Scratch instance;
  return instance;
}

size_t bytes_of_page(const History& history, size_t offset) {
  return std::min(Page::size, history.size - (offset / Page::size * Page::size));
}

Stamps* finer(const Stamps* cells, size_t count, size_t parts) {
  if (cells == nullptr) return nullptr;
  auto* split = scratch().take<Stamps>(count);
  for (size_t cell = 0; cell < count; ++cell) split[cell] = cells[cell / parts];
  return split;
}

}  // namespace

Races::Races(Run& run) : run_(run) {
  static uint64_t runs = 0;
  number_ = ++runs;
  scratch().clear();
}

History* Races::new_history(std::byte* data, size_t size, bool is_shared) {
  auto* history = scratch().take<History>(1);
  *history = {data, size, scratch().take<Page>((size / Page::size) + 1), is_shared};
  return history;
}

History& Races::history_of(Buffer& buffer) {
  if (std::exchange(buffer.history_run, number_) != number_) {
    buffer.history = new_history(buffer.data, buffer.size_in_words(), false);
    touched_.push_back(&buffer);
  }
  return *buffer.history;
}

void Races::open_page(const Access& access, Page& page, size_t offset, bool is_write) {
  const History& history = access.history;
  const size_t bytes = bytes_of_page(history, offset);
  const uint32_t cell = page.cell == 0 ? access.size : std::min(page.cell, access.size);
  const size_t count = (bytes + cell - 1) / cell;
  if (page.cell > cell) {
    page.writes = finer(page.writes, count, page.cell / cell);
    page.reads = finer(page.reads, count, page.cell / cell);
  }
  page.cell = cell;
  Stamps*& cells = is_write ? page.writes : page.reads;
  if (cells != nullptr) return;
  cells = scratch().take<Stamps>(count);
  if (!is_write) return;
  if (run_.doubts.is_trying(Doubt::stale_read)) page.replaced = scratch().take<std::byte>(bytes);
  if (history.is_shared) return;
  std::byte* data = history.data + (offset / Page::size * Page::size);
  page.before = scratch().take<std::byte>(bytes);
  std::memcpy(page.before, data, bytes);
  written.push_back({data, {page.before, bytes}});
}

}  // namespace sf::simt
