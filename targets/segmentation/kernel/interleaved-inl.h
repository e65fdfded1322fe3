// The argmax of scores whose classes are adjacent, as with channels last.

// Highway includes this once for each instruction set.
#if defined(SHAPEFUZZ_INTERLEAVED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAPEFUZZ_INTERLEAVED_INL_H
#undef SHAPEFUZZ_INTERLEAVED_INL_H
#else
#define SHAPEFUZZ_INTERLEAVED_INL_H
#endif

#include <algorithm>
#include <array>

#include "targets/segmentation/kernel/leader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sf::kernel::HWY_NAMESPACE {
namespace {

/// How far ahead the argmax asks for memory.
constexpr int64_t interleaved_lead_bytes = prefetches_to_first_cache ? 8192 : 16384;

/// The scores in 128 bits of a pack, within which shuffles are cheap.
template <class Element>
constexpr int32_t block_lanes = 16 / sizeof(Wide<Element>);

/// Fills each block of a vector from its own address.
template <class Element, class Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const Element* from, int64_t stride) {
  constexpr int64_t blocks = hn::MaxLanes(Tag()) / block_lanes<Element>;
  if constexpr (blocks <= 1) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, from + (blocks / 2 * stride), stride),
                       load_blocks(half, from, stride));
  }
}

template <class Element>
HWY_INLINE Pack<Wide<Element>> load_blocks(const Element* from, int64_t stride) {
  const typename Pack<Wide<Element>>::Tag wide;
  const auto stored = load_blocks(hn::Rebind<Element, decltype(wide)>(), from, stride);
  if constexpr (sizeof(Element) == 2) {
    return hn::PromoteTo(wide, stored);
  } else {
    return stored;
  }
}

/// From rows that hold a pixel in each block, to the winner of each pixel in a lane.
template <class Real, size_t size>
HWY_INLINE Leader<Real> merged(std::array<Leader<Real>, size> rows) {
  const typename Pack<Real>::Tag tag;
  // Each round of interleaving is half of a transposition.
  HWY_UNROLL(2)
  for (size_t round = 1; round < size; round *= 2) {
    const auto before = rows;
    HWY_UNROLL(2)
    for (size_t row = 0; row < size / 2; ++row) {
      const Leader<Real>& one = before[row];
      const Leader<Real>& other = before[row + (size / 2)];
      rows[2 * row] = {hn::InterleaveLower(tag, one.score.raw, other.score.raw),
                       hn::InterleaveLower(tag, one.label.raw, other.label.raw)};
      rows[(2 * row) + 1] = {hn::InterleaveUpper(tag, one.score.raw, other.score.raw),
                             hn::InterleaveUpper(tag, one.label.raw, other.label.raw)};
    }
  }
  Pack<Real> best = rows[0].score;
  HWY_UNROLL(4)
  for (size_t row = 1; row < size; ++row) best = hn::Max(best.raw, rows[row].score.raw);
  const Pack<Real> beyond = Real{1 << 20};
  Pack<Real> label = choose(rows[0].score < best, beyond, rows[0].label);
  HWY_UNROLL(4)
  for (size_t row = 1; row < size; ++row) {
    label = hn::Min(label.raw, choose(rows[row].score < best, beyond, rows[row].label).raw);
  }
  return {best, label};
}

/// A pack of pixels whose classes are adjacent. Each lane follows every fourth class of a pixel,
/// or every second, so lanes meet only at the end.
template <class Element, class Real>
HWY_INLINE Leader<Real> leaders_of(const Element* from, int64_t stride, int32_t classes,
                                   Pack<Real>& sum) {
  constexpr int32_t step = block_lanes<Element>;
  constexpr Real first_classes[] = {0, 1, 2, 3};
  const Pack<Real> within = hn::LoadDup128(typename Pack<Real>::Tag(), first_classes);
  int64_t upcoming = interleaved_lead_bytes / sizeof(Element);
  const auto load_row = [&](const Element* first, int32_t row) HWY_ATTR {
    prefetch<prefetches_to_first_cache>(from, upcoming);
    upcoming += Pack<Real>::lanes;
    return load_blocks(first + (row * stride), step * stride);
  };
  std::array<Leader<Real>, step> rows;
  Pack<Real> own_sum = -Real{0};
  HWY_UNROLL(4)
  for (int32_t row = 0; row < step; ++row) {
    rows[row] = {load_row(from, row), within};
    own_sum = own_sum + rows[row].score;
  }
  const auto meet_from = [&](const Element* first, Pack<Real> label) HWY_ATTR {
    // Or the compiler keeps a pointer for each pixel, and spills them.
    asm("" : "+r"(first));
    Pack<Real> step_sum = -Real{0};
    HWY_UNROLL(4)
    for (int32_t row = 0; row < step; ++row) {
      const Pack<Real> score = load_row(first, row);
      rows[row].meet_number(score, label);
      step_sum = step_sum + score;
    }
    own_sum = own_sum + step_sum;
  };
  Pack<Real> label = within;
  for (int64_t first = step; first < classes - step; first += step) {
    label = label + Real{step};
    meet_from(from + first, label);
  }
  meet_from(from + classes - step, within + static_cast<Real>(classes - step));
  sum = sum + own_sum;
  return merged(rows);
}

/// Classes are adjacent. False if it may have met a NaN.
template <class Element>
HWY_NOINLINE bool argmax_interleaved(const MaskSource& source, const Element* from, int64_t count,
                                     int32_t* to) {
  using Real = Wide<Element>;
  constexpr int64_t lanes = Pack<Real>::lanes;
  const int64_t stride = source.pixel_stride;
  Pack<Real> sum = Real{0};
  for (int64_t next = 0; next < count; next += lanes) {
    const int64_t pixel = std::min(next, count - lanes);
    leaders_of(from + (pixel * stride), stride, source.labels, sum).write(to + pixel);
  }
  return !any_lane(is_nan(sum));
}

}  // namespace
}  // namespace sf::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
