// The winning class of each pixel of a run, with a pixel in each SIMD lane.

// Highway includes this once for each instruction set.
#if defined(SHAPEFUZZ_ARGMAX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAPEFUZZ_ARGMAX_INL_H
#undef SHAPEFUZZ_ARGMAX_INL_H
#else
#define SHAPEFUZZ_ARGMAX_INL_H
#endif

#include <algorithm>

#include "targets/segmentation/kernel/interleaved-inl.h"
#include "targets/segmentation/kernel/job.h"
#include "targets/segmentation/kernel/leader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sf::kernel::HWY_NAMESPACE {
namespace {

/// The most pixels in a run. Longer ones stream better, and shorter ones stay nearer in cache.
constexpr int64_t run_pixels = 4096;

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
  constexpr int64_t lead_bytes = prefetches_to_first_cache ? 2048 : 4096;
  const int64_t lead = std::min<int64_t>(lead_bytes / sizeof(Element), count);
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
            prefetch<prefetches_to_first_cache>(plane[slot], upcoming);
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
