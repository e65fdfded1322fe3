// For the Highway of Debian 12 and Ubuntu 24.04. Before version 1.2 it truncates to 16 bits and
// loses half-precision NaN, so Eigen converts, one lane at a time.

template <class Element>
using Convertible =
    std::conditional_t<std::is_same_v<Element, hwy::float16_t>, Eigen::half, Eigen::bfloat16>;

template <class Element>
HWY_INLINE Wide<Element> widen(Element value) {
  if constexpr (std::is_arithmetic_v<Element>) {
    return static_cast<Wide<Element>>(value);
  } else {
    return Eigen::numext::bit_cast<Convertible<Element>>(std::bit_cast<uint16_t>(value));
  }
}

template <class Element>
HWY_INLINE Pack<float> load_narrow(const Element* from) {
  std::array<float, Pack<float>::lanes> lanes{};
  for (float& lane : lanes) lane = widen(*from++);
  return hn::LoadU(Pack<float>::Tag(), lanes.data());
}

template <class Element>
HWY_INLINE void store_narrow(Pack<float> value, Element* to) {
  std::array<float, Pack<float>::lanes> lanes{};
  hn::StoreU(value.raw, Pack<float>::Tag(), lanes.data());
  for (const float lane : lanes) {
    *to++ = std::bit_cast<Element>(Eigen::numext::bit_cast<uint16_t>(Convertible<Element>(lane)));
  }
}

template <class Tag, class Vector>
HWY_INLINE hn::Vec<Tag> resize(Tag tag, Vector vector) {
  std::array<hn::TFromD<Tag>, 16 / sizeof(hn::TFromD<Tag>)> lanes{};
  hn::StoreU(vector, hn::DFromV<Vector>(), lanes.data());
  return hn::LoadU(tag, lanes.data());
}
