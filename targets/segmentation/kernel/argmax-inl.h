// The winning class of each pixel of a run, with a pixel in each SIMD lane.

// Highway includes this once for each instruction set.
#if defined(SHAPEFUZZ_ARGMAX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAPEFUZZ_ARGMAX_INL_H
#undef SHAPEFUZZ_ARGMAX_INL_H
#else
#define SHAPEFUZZ_ARGMAX_INL_H
#endif

#include <algorithm>
#include <array>
#include <limits>

#include "targets/kernel/pack-inl.h"
#include "targets/segmentation/kernel/job.h"

HWY_BEFORE_NAMESPACE();
namespace sf::kernel::HWY_NAMESPACE {
namespace {

#include "targets/segmentation/kernel/labels.inc"

/// The most pixels in a run. Longer ones stream better, and shorter ones stay nearer in cache.
constexpr int64_t run_pixels = 4096;

/// Into the second cache, which can wait for more lines at once than the first. One at a time,
/// among the loads: a burst stalls. The address need not be in the mask, so it is reached without
/// pointer arithmetic.
template <class Element>
HWY_INLINE void prefetch(const Element* from, int64_t offset) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(from) + (offset * sizeof(Element));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const char*>(address), /*write=*/0, /*locality=*/2);
}

/// The best score so far. Seeing a class again changes nothing, so steps may overlap.
template <class Real>
struct Leader {
  Pack<Real> score;
  Pack<Real> label;

  HWY_INLINE static Leader none() { return {-std::numeric_limits<Real>::infinity(), Real{0}}; }

  HWY_INLINE void meet(Pack<Real> rival, Pack<Real> rival_label) {
    const Flags<Real> loses = beats(rival, score);
    score = choose(loses, rival, score);
    label = choose(loses, rival_label, label);
  }

  /// In half the instructions, but wrong if a score is NaN. The sum of the scores shows when.
  HWY_INLINE void meet_number(Pack<Real> rival, Pack<Real> rival_label) {
    label = choose(rival > score, rival_label, label);
    score = hn::Max(score.raw, rival.raw);
  }

  HWY_INLINE void write(int32_t* to) const {
    const hn::Rebind<int32_t, typename Pack<Real>::Tag> integers;
    if constexpr (sizeof(Real) == 8) {
      hn::StoreU(hn::DemoteTo(integers, label.raw), integers, to);
    } else {
      hn::StoreU(hn::ConvertTo(integers, label.raw), integers, to);
    }
  }
};

/// Any strides, and any count. It writes whole packs.
template <class Element>
void argmax_gathered(const MaskSource& source, const Element* from, int64_t count, int32_t* to) {
  using Real = Wide<Element>;
  constexpr int64_t lanes = Pack<Real>::lanes;
  for (int64_t first = 0; first < count; first += lanes) {
    auto leader = Leader<Real>::none();
    for (int32_t label = 0; label < source.labels; ++label) {
      Element scores[lanes];
      HWY_UNROLL(16)
      for (int64_t lane = 0; lane < lanes; ++lane) {
        const int64_t pixel = std::min(first + lane, count - 1);
        scores[lane] = from[(pixel * source.pixel_stride) + (label * source.class_stride)];
      }
      leader.meet(load(scores), static_cast<Real>(label));
    }
    leader.write(to + first);
  }
}

/// Pixels are adjacent. It takes a few planes at a time: many would overrun the prefetchers, and
/// at sizes like 512 x 512 they all fall in one set of the cache. False if it may have met a NaN.
template <class Element>
bool argmax_planar(const MaskSource& source, const Element* from, int64_t count, int32_t* to) {
  using Real = Wide<Element>;
  constexpr int64_t lanes = Pack<Real>::lanes;
  constexpr int32_t planes = 5;
  const int64_t lead = std::min<int64_t>(4096 / sizeof(Element), count);
  const int32_t classes = source.labels;
  alignas(64) Real scores[run_pixels];
  alignas(64) Real labels[run_pixels];
  Pack<Real> sum = Real{0};
  for (int32_t first = 0; first < classes; first += planes) {
    const Element* plane[planes];
    Pack<Real> label[planes];
    HWY_UNROLL(8)
    for (int32_t slot = 0; slot < planes; ++slot) {
      const int32_t own = std::min(first + slot, classes - 1);
      plane[slot] = from + (own * source.class_stride);
      label[slot] = static_cast<Real>(own);
    }
    // To the next planes, or else to the first planes of the next run.
    const int64_t to_next_pass = first + planes < classes ? planes * source.class_stride
                                                          : count - (first * source.class_stride);
    const auto meet_pack = [&](int64_t pixel, int64_t kept) HWY_ATTR
        __attribute__((always_inline)) {
          const int64_t upcoming = pixel + lead + (pixel + lead < count ? 0 : to_next_pass - count);
          auto leader = Leader<Real>::none();
          if (first > 0) leader = {load(scores + kept), load(labels + kept)};
          Pack<Real> own_sum = -Real{0};
          HWY_UNROLL(8)
          for (int32_t slot = 0; slot < planes; ++slot) {
            prefetch(plane[slot], upcoming);
            const Pack<Real> score = load(plane[slot] + pixel);
            leader.meet_number(score, label[slot]);
            own_sum = own_sum + score;
          }
          sum = sum + own_sum;
          if (first + planes >= classes) return leader.write(to + pixel);
          store(leader.score, scores + kept);
          store(leader.label, labels + kept);
        };
    for (int64_t next = 0; next < count; next += lanes)
      meet_pack(std::min(next, count - lanes), next);
  }
  return !any_lane(is_nan(sum));
}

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
  int64_t upcoming = 16384 / sizeof(Element);
  const auto load_row = [&](const Element* first, int32_t row) HWY_ATTR {
    prefetch(from, upcoming);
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

/// `to` has room for `run_pixels`.
template <class Element>
void argmax_run(const MaskSource& source, const Element* from, int64_t count, int32_t* to) {
  constexpr int64_t lanes = Pack<Wide<Element>>::lanes;
  if (count >= lanes && source.pixel_stride == 1 && argmax_planar(source, from, count, to)) return;
  if constexpr (lanes >= block_lanes<Element>) {
    if (count >= lanes && source.class_stride == 1 && source.labels >= block_lanes<Element> &&
        argmax_interleaved(source, from, count, to)) {
      return;
    }
  }
  argmax_gathered(source, from, count, to);
}

}  // namespace
}  // namespace sf::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
