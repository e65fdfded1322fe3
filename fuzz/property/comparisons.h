// The integers that the code under test compared during one case. The compiler's hooks
// (search/drivers/hooks.cpp) and simt's `setp` write here, and search/solver.h reads.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace sf::runner {

/// Of a left operand to a right one.
enum Relation : uint8_t { less, equal, greater };
inline constexpr std::array all_relations = {less, equal, greater};

struct Operands {
  int32_t left = 0;
  int32_t right = 0;

  int64_t difference() const { return int64_t{left} - right; }
  int64_t distance() const { return std::abs(difference()); }
  auto operator<=>(const Operands&) const = default;
};

/// All that one place in the code compared.
struct Comparison {
  /// Below `ComparisonLog::sites`.
  uint16_t site = 0;
  /// A bit for each Relation that occurred.
  uint8_t relations = 0;
  bool right_is_constant = false;
  /// For each of those, the operands that lay closest together.
  std::array<Operands, 3> closest;

  bool has(Relation relation) const { return (relations >> relation & 1) != 0; }
};

class ComparisonLog {
 public:
  static constexpr int site_bits = 16;
  static constexpr size_t sites = size_t{1} << site_bits;

  /// Places that lie no further apart are neighbours.
  static constexpr uint64_t nearby = 96;

  /// `place` grows along the code, as its address does.
  void add(uint64_t place, int64_t left, int64_t right, bool right_is_constant) {
    // The rest are addresses, hashes and limits that no case reaches.
    constexpr uint64_t most = 1 << 24;
    if (static_cast<uint64_t>(left) + most > 2 * most ||
        static_cast<uint64_t>(right) + most > 2 * most) {
      return;
    }
    const Relation relation = left < right ? less : left == right ? equal : greater;
    const uint16_t site = site_of(place, relation);
    uint16_t& position = positions_[site];
    if (position >= count_ || entries_[position].site != site) {
      if (count_ == entries_.size()) return;
      position = count_++;
      entries_[position] = {.site = site, .right_is_constant = right_is_constant};
    }
    Comparison& entry = entries_[position];
    const Operands operands{static_cast<int32_t>(left), static_cast<int32_t>(right)};
    if (entry.has(relation) && entry.closest[relation].distance() <= operands.distance()) return;
    entry.relations |= 1 << relation;
    entry.closest[relation] = operands;
  }

  void clear() {
    count_ = 0;
    last_place_ = 0;
  }
  /// In the order in which the code first came to each.
  std::span<const Comparison> all() const { return {entries_.data(), count_}; }

 private:
  /// Compilers join `a && b` into one branch, so that coverage cannot tell that `a` holds. So a
  /// place is another site for each outcome of the neighbour before it.
  uint16_t site_of(uint64_t place, Relation relation) {
    if (place != last_place_) context_ = place - last_place_ <= nearby ? 1 + last_relation_ : 0;
    last_place_ = place;
    last_relation_ = relation;
    return ((4 * place) + context_) * 0x9E3779B97F4A7C15 >> (64 - site_bits);
  }

  std::array<uint16_t, sites> positions_{};
  std::array<Comparison, 4096> entries_{};
  uint16_t count_ = 0;
  uint64_t last_place_ = 0;
  Relation last_relation_ = equal;
  uint64_t context_ = 0;
};

/// Null except on a fuzzer's own thread.
inline constinit thread_local ComparisonLog* comparison_log = nullptr;

inline void note_comparison(uint64_t place, int64_t left, int64_t right, bool right_is_constant) {
  if (comparison_log != nullptr) comparison_log->add(place, left, right, right_is_constant);
}

}  // namespace sf::runner
