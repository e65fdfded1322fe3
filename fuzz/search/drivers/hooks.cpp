// What clang calls at each comparison, switch and division of integers. libFuzzer has such hooks
// for its mutator of bytes, so cmake/Sanitizers.cmake has the linker put these in their place.
#include <cstdint>
#include <span>

#include "fuzz/property/comparisons.h"

namespace {

using sf::runner::note_comparison;

[[gnu::always_inline]] inline uint64_t caller() {
  return reinterpret_cast<uintptr_t>(__builtin_return_address(0));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

// Integers this narrow are flags and enums, which branches tell apart well enough.
void __wrap___sanitizer_cov_trace_cmp1(uint8_t /*left*/, uint8_t /*right*/) {}
void __wrap___sanitizer_cov_trace_cmp2(uint16_t /*left*/, uint16_t /*right*/) {}
void __wrap___sanitizer_cov_trace_const_cmp1(uint8_t /*constant*/, uint8_t /*value*/) {}
void __wrap___sanitizer_cov_trace_const_cmp2(uint16_t /*constant*/, uint16_t /*value*/) {}

void __wrap___sanitizer_cov_trace_cmp4(int32_t left, int32_t right) {
  note_comparison(caller(), left, right, false);
}
void __wrap___sanitizer_cov_trace_cmp8(int64_t left, int64_t right) {
  note_comparison(caller(), left, right, false);
}
void __wrap___sanitizer_cov_trace_const_cmp4(int32_t constant, int32_t value) {
  note_comparison(caller(), value, constant, true);
}
void __wrap___sanitizer_cov_trace_const_cmp8(int64_t constant, int64_t value) {
  note_comparison(caller(), value, constant, true);
}

void __wrap___sanitizer_cov_trace_div4(int32_t divisor) {
  note_comparison(caller(), divisor, 0, true);
}
void __wrap___sanitizer_cov_trace_div8(int64_t divisor) {
  note_comparison(caller(), divisor, 0, true);
}

/// `table` has the number of labels, the value's bits, and then the labels.
void __wrap___sanitizer_cov_trace_switch(uint64_t value, const uint64_t* table) {
  if (sf::runner::comparison_log == nullptr || table[1] < 32) return;
  const auto with_sign = [&](uint64_t bits) {
    return table[1] == 32 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
  };
  for (const uint64_t& label : std::span(table + 2, table[0])) {
    // Labels are alternatives, so none is another's neighbour.
    const uint64_t place = reinterpret_cast<uintptr_t>(&label) * sf::runner::ComparisonLog::nearby;
    note_comparison(place, with_sign(value), with_sign(label), true);
  }
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
