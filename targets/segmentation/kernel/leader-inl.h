// What the argmax of every layout shares.

// Highway includes this once for each instruction set.
#if defined(SHAPEFUZZ_LEADER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAPEFUZZ_LEADER_INL_H
#undef SHAPEFUZZ_LEADER_INL_H
#else
#define SHAPEFUZZ_LEADER_INL_H
#endif

#include <limits>

#include "targets/kernel/pack-inl.h"
#include "targets/segmentation/kernel/job.h"

HWY_BEFORE_NAMESPACE();
namespace sf::kernel::HWY_NAMESPACE {
namespace {

#include "targets/segmentation/kernel/labels.inc"

/// Prefetching is tuned on Zen 5, which does best with its first cache, and else on Zen 3, whose
/// second cache can wait for more lines at once.
constexpr bool prefetches_to_first_cache = HWY_TARGET == HWY_AVX3;

/// One at a time, among the loads: a burst stalls. The address need not be in the mask, so it is
/// reached without pointer arithmetic.
template <bool to_first_cache = false, class Element>
HWY_INLINE void prefetch(const Element* from, int64_t offset) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(from) + (offset * sizeof(Element));
  constexpr int locality = to_first_cache ? 3 : 2;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const char*>(address), /*write=*/0, locality);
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

}  // namespace
}  // namespace sf::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
