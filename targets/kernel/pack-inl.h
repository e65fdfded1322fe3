// Pack<T>: a SIMD vector that reads like a number. lane.cuh gives plain numbers the same
// functions, so one template of arithmetic serves the CPU and the GPU.

// Highway includes this once for each instruction set.
#if defined(SHAPEFUZZ_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAPEFUZZ_PACK_INL_H
#undef SHAPEFUZZ_PACK_INL_H
#else
#define SHAPEFUZZ_PACK_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <type_traits>

#include "targets/kernel/element.h"

static_assert(HWY_MAJOR > 1 || HWY_MINOR >= 2, "the kernels need Highway 1.2 or later");

HWY_BEFORE_NAMESPACE();
namespace sf::kernel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Flags {
  hn::Mask<hn::ScalableTag<T>> raw;
};

template <class T>
struct Pack {
  using Tag = hn::ScalableTag<T>;
  static constexpr int64_t lanes = hn::MaxLanes(Tag());

  Pack() = default;
  HWY_INLINE Pack(hn::Vec<Tag> vector) : raw(vector) {}
  HWY_INLINE Pack(T value) : raw(hn::Set(Tag(), value)) {}

  hn::Vec<Tag> raw;
};

// Not friends, which some compilers build for the baseline instruction set. The second operand
// alone converts from a number, so write `x * 2`.
#define SHAPEFUZZ_PACK_OPERATOR(symbol, Result, function)                            \
  template <class T>                                                                 \
  HWY_INLINE Result<T> operator symbol(Pack<T> a, std::type_identity_t<Pack<T>> b) { \
    return {hn::function(a.raw, b.raw)};                                             \
  }
SHAPEFUZZ_PACK_OPERATOR(+, Pack, Add)
SHAPEFUZZ_PACK_OPERATOR(-, Pack, Sub)
SHAPEFUZZ_PACK_OPERATOR(*, Pack, Mul)
SHAPEFUZZ_PACK_OPERATOR(/, Pack, Div)
SHAPEFUZZ_PACK_OPERATOR(<, Flags, Lt)
SHAPEFUZZ_PACK_OPERATOR(>, Flags, Gt)
SHAPEFUZZ_PACK_OPERATOR(<=, Flags, Le)
SHAPEFUZZ_PACK_OPERATOR(>=, Flags, Ge)
#undef SHAPEFUZZ_PACK_OPERATOR

template <class T>
HWY_INLINE Pack<T> operator-(Pack<T> a) {
  return hn::Neg(a.raw);
}
/// `a * b + c`, rounded once where the processor can.
template <class T>
HWY_INLINE Pack<T> mul_add(Pack<T> a, Pack<T> b, Pack<T> c) {
  return hn::MulAdd(a.raw, b.raw, c.raw);
}
template <class T>
HWY_INLINE Pack<T> square_root(Pack<T> a) {
  return hn::Sqrt(a.raw);
}
template <class T>
HWY_INLINE Pack<T> magnitude(Pack<T> a) {
  return hn::Abs(a.raw);
}
template <class T>
HWY_INLINE Pack<T> choose(Flags<T> condition, Pack<T> yes, Pack<T> no) {
  return hn::IfThenElse(condition.raw, yes.raw, no.raw);
}
template <class T>
HWY_INLINE Flags<T> is_nan(Pack<T> a) {
  return {hn::IsNaN(a.raw)};
}
template <class T>
HWY_INLINE Flags<T> both(Flags<T> a, Flags<T> b) {
  return {hn::And(a.raw, b.raw)};
}
template <class T>
HWY_INLINE Flags<T> either(Flags<T> a, Flags<T> b) {
  return {hn::Or(a.raw, b.raw)};
}
template <class T>
HWY_INLINE Flags<T> operator!(Flags<T> a) {
  return {hn::Not(a.raw)};
}
template <class T>
HWY_INLINE bool any_lane(Flags<T> a) {
  return !hn::AllFalse(hn::ScalableTag<T>(), a.raw);
}

template <class Element>
HWY_INLINE Wide<Element> widen(Element value) {
  return hwy::ConvertScalarTo<Wide<Element>>(value);
}

/// A whole pack of floating elements, at any alignment.
template <class Element>
HWY_INLINE Pack<Wide<Element>> load(const Element* from) {
  if constexpr (sizeof(Element) == 2) {
    const Pack<float>::Tag wide;
    return hn::PromoteTo(wide, hn::LoadU(hn::Rebind<Element, decltype(wide)>(), from));
  } else {
    return hn::LoadU(typename Pack<Element>::Tag(), from);
  }
}

/// Rounds to nearest, ties to even.
template <class Element>
HWY_INLINE void store(Pack<Wide<Element>> value, Element* to) {
  if constexpr (sizeof(Element) == 2) {
    const hn::Rebind<Element, Pack<float>::Tag> stored;
    hn::StoreU(hn::DemoteTo(stored, value.raw), stored, to);
  } else {
    hn::StoreU(value.raw, typename Pack<Element>::Tag(), to);
  }
}

}  // namespace sf::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
