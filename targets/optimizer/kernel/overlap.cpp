#include "targets/optimizer/kernel/overlap.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace sf::kernel {
namespace {

/// The indices that one question may try.
constexpr int search_budget = 1024;
/// How many of the tensors that start just before it a tensor is compared with.
constexpr int64_t neighbours = 8;

/// `stride * index` bytes, for any index from 0 to `last`.
struct Term {
  int64_t stride;
  int64_t last;
};
using Terms = std::vector<Term>;

int64_t reach_of(std::span<const Term> terms) {
  int64_t reach = 0;
  for (const Term& term : terms) reach += term.stride * term.last;
  return reach;
}

/// Whether the terms can add up to something from `low` to `high`; false once the budget is spent.
/// The largest stride comes first, and in an ordinary layout leaves two indices at most to try.
bool can_reach(std::span<const Term> terms, int64_t low, int64_t high, int& budget) {
  if (high < 0) return false;
  if (terms.empty()) return low <= 0;
  const auto [stride, last] = terms.front();
  const std::span<const Term> rest = terms.subspan(1);
  const int64_t from = divide_up(std::max<int64_t>(low - reach_of(rest), 0), stride);
  const int64_t to = std::min(last, high / stride);
  for (int64_t index = from; index <= to && budget-- > 0; ++index) {
    if (can_reach(rest, low - (index * stride), high - (index * stride), budget)) return true;
  }
  return false;
}

void append_terms(const StepJob& job, OperandId id, Terms& terms) {
  const StepTensor& tensor = job.tensors[id.slot];
  const int64_t bytes = tensor.element_bytes;
  if (tensor.rank == 0) terms.push_back({bytes, tensor.elements - 1});
  for (const StepAxis& axis : job.axes_of(tensor)) {
    terms.push_back({axis.strides[id.operand] * bytes, axis.size - 1});
  }
  std::ranges::sort(terms, std::greater(), &Term::stride);
}

/// Two elements meet if one is ahead on some axis, and the smaller strides can make up for that.
bool overlaps_itself(const StepJob& job, OperandId id) {
  Terms terms;
  append_terms(job, id, terms);
  if (terms.back().stride == 0) return true;
  int budget = search_budget;
  int64_t inner_reach = 0;
  for (size_t axis = terms.size(); axis-- > 0;) {
    const Term whole = terms[axis];
    // Differences of indices, each shifted to start at 0.
    terms[axis].last = whole.last - 1;
    const int64_t sum = inner_reach - whole.stride;
    if (can_reach(std::span(terms).subspan(axis), sum, sum, budget)) return true;
    terms[axis].last = 2 * whole.last;
    inner_reach += whole.stride * whole.last;
  }
  return false;
}

/// The addresses from an operand's first byte to past its last.
struct Extent {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  OperandId id;

  bool is_written() const { return id.operand != gradient_operand; }
};

/// An offset from the start of one and an offset from the end of the other must span the two.
bool clash(const StepJob& job, const Extent& earlier, const Extent& later) {
  if (earlier.end <= later.begin || !(earlier.is_written() || later.is_written())) return false;
  Terms terms;
  append_terms(job, earlier.id, terms);
  append_terms(job, later.id, terms);
  Terms merged;
  for (const Term& term : terms) {
    if (!merged.empty() && merged.back().stride == term.stride) {
      merged.back().last += term.last;
    } else if (term.stride > 0) {
      merged.push_back(term);
    }
  }
  const auto span = static_cast<int64_t>(later.end - earlier.begin);
  const int64_t both_elements =
      job.tensors[earlier.id.slot].element_bytes + job.tensors[later.id.slot].element_bytes;
  int budget = search_budget;
  return can_reach(merged, span - both_elements + 1, span - 1, budget);
}

std::vector<Extent> sorted_extents(const StepJob& job) {
  std::vector<Extent> extents;
  extents.reserve(job.tensors.size() * job.operands);
  for (int slot = 0; slot < std::ssize(job.tensors); ++slot) {
    const StepTensor& tensor = job.tensors[slot];
    if (tensor.elements == 0) continue;
    for (int operand = 0; operand < job.operands; ++operand) {
      const auto begin = reinterpret_cast<uintptr_t>(tensor.data[operand]);
      extents.push_back({begin, begin + job.bytes_spanned(tensor, operand), {slot, operand}});
    }
  }
  std::ranges::sort(extents, {}, &Extent::begin);
  return extents;
}

std::optional<Overlap> find_shared_memory(const StepJob& job) {
  const std::vector<Extent> extents = sorted_extents(job);
  // Those that reach furthest so far. If a dense tensor meets any before it, it meets one of them.
  Extent written;
  Extent read;
  for (int64_t index = 0; index < std::ssize(extents); ++index) {
    const Extent& extent = extents[index];
    if (extent.begin < std::max(written.end, read.end)) {
      const int64_t count = std::min(index, neighbours);
      std::array<Extent, neighbours + 2> suspects = {written, read};
      std::copy_n(extents.begin() + (index - count), count, suspects.begin() + 2);
      for (const Extent& suspect : suspects) {
        if (!clash(job, suspect, extent)) continue;
        return Overlap{std::min(suspect.id, extent.id), std::max(suspect.id, extent.id)};
      }
    }
    Extent& furthest = extent.is_written() ? written : read;
    if (extent.end > furthest.end) furthest = extent;
  }
  return std::nullopt;
}

constexpr uint64_t line_size = 64;
/// One bit of a word for each.
constexpr uint64_t page_lines = 64;

/// A hash table of pages, with a bit for each line.
class LineSet {
 public:
  /// `places` is a power of two, from 2.
  explicit LineSet(size_t places)
      : pages_(places), shift_(64 - std::countr_zero(places)), room_(places / 2) {}

  bool is_full() const { return room_ == 0; }

  /// Adds the lines from `first` to `last`. False if it had one of them, or is now full.
  bool add(uint64_t first, uint64_t last) {
    constexpr uint64_t all = ~uint64_t{0};
    uint64_t lines = all << (first % page_lines);
    for (uint64_t page = first / page_lines; page < last / page_lines; ++page, lines = all) {
      if (!add_to_page(page, lines)) return false;
    }
    return add_to_page(last / page_lines, lines & (all >> (page_lines - 1 - (last % page_lines))));
  }

 private:
  struct Page {
    uint64_t number;
    /// None while the place is free.
    uint64_t lines;
  };

  bool add_to_page(uint64_t number, uint64_t lines) {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t place = (number * golden_ratio) >> shift_;
    while (pages_[place].number != number && pages_[place].lines != 0) {
      place = (place + 1) & (pages_.size() - 1);
    }
    const uint64_t before = pages_[place].lines;
    pages_[place] = {number, before | lines};
    room_ -= before == 0 ? 1 : 0;
    return (before & lines) == 0 && !is_full();
  }

  std::vector<Page> pages_;
  int shift_;
  size_t room_;
};

bool add_all(const StepJob& job, LineSet& lines) {
  for (const StepTensor& tensor : job.tensors) {
    if (tensor.elements == 0) continue;
    const int64_t dense_bytes = tensor.elements * tensor.element_bytes;
    for (int operand = 0; operand < job.operands; ++operand) {
      const auto begin = reinterpret_cast<uintptr_t>(tensor.data[operand]);
      const int64_t bytes = tensor.rank == 0 ? dense_bytes : job.bytes_spanned(tensor, operand);
      if (!lines.add(begin / line_size, (begin + bytes - 1) / line_size)) return false;
    }
  }
  return true;
}

/// A quick proof that no two operands share a cache line. False proves nothing.
/// Sorting small tensors by address takes longer than updating them. Marking their lines does not.
bool are_small_and_apart(const StepJob& job) {
  const size_t operands = std::bit_ceil(job.tensors.size() * job.operands);
  // Small tensors mostly share pages, and a smaller table stays in the first cache.
  for (const size_t places : {operands / 2, operands * 4}) {
    LineSet lines(std::max<size_t>(places, 64));
    if (add_all(job, lines)) return true;
    if (!lines.is_full()) break;
  }
  return false;
}

}  // namespace

std::optional<Overlap> find_overlap(const StepJob& job) {
  for (int slot = 0; slot < std::ssize(job.tensors); ++slot) {
    if (job.tensors[slot].rank == 0) continue;
    for (int operand = 0; operand < job.operands; ++operand) {
      const OperandId id{slot, operand};
      if (operand != gradient_operand && overlaps_itself(job, id)) return Overlap{id, id};
    }
  }
  return are_small_and_apart(job) ? std::nullopt : find_shared_memory(job);
}

}  // namespace sf::kernel
