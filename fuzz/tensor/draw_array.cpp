// Source's arrays and layouts.
#include <algorithm>
#include <cmath>
#include <limits>

#include <shapefuzz/source.h>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/fill.h"
#include "fuzz/engine/hash.h"
#include "fuzz/tensor/element.h"
#include "fuzz/tensor/tensor.h"

namespace sf {
namespace {

using engine::Range;
using engine::to_integer;
using engine::to_real;

/// The nearest value that the dtype holds, on the side of `bound` that `inward` (+1 or -1) gives.
double held_bound(DType dtype, double bound, double inward) {
  bound = std::clamp(bound, -max_of(dtype), max_of(dtype));
  const double nearest = round_to(dtype, bound);
  if ((nearest - bound) * inward >= 0) return nearest;
  const int exponent = std::ilogb(std::max(std::abs(bound), tiny_of(dtype)));
  return nearest + (inward * std::ldexp(epsilon_of(dtype), exponent));
}

int64_t whole_bound(Number bound, double (*round)(double)) {
  return std::holds_alternative<int64_t>(bound) ? to_integer(bound)
                                                : to_integer(round(to_real(bound)));
}

uint64_t hash_of_layout(const Layout& layout) {
  uint64_t hash = engine::combine(layout.offset, layout.expand.value_or(-1));
  for (const int64_t axis : layout.order) hash = engine::combine(hash, axis);
  for (const auto& along : {layout.step, layout.gap}) {
    const auto [axis, by] = along.value_or(Layout::Axis{});
    hash = engine::combine(engine::combine(hash, axis), by);
  }
  return hash;
}

/// Of all that a target can see of the array. A large one goes by its recipe, and is not read.
uint64_t hash_of_array(const Array& array, const engine::Fill& fill) {
  constexpr int64_t most_read = 1 << 16;
  uint64_t hash = engine::combine(static_cast<uint64_t>(array.dtype()), array.offset());
  for (const Shape* axes : {&array.shape(), &array.strides()}) {
    for (const int64_t number : *axes) hash = engine::combine(hash, number);
  }
  if (array.numel() > most_read) return engine::combine(hash, hash_of_fill(fill));
  const Array elements = array.is_contiguous() ? array : array.copy();
  const std::string_view bytes(reinterpret_cast<const char*>(elements.data()),
                               elements.numel() * size_of(elements.dtype()));
  return engine::combine(hash, std::hash<std::string_view>{}(bytes));
}

/// Straight into the memory of a contiguous array of zeros. A fill of zeros does not even touch it.
template <class T>
void write_in_place(const engine::Fill& fill, const Array& array) {
  auto* const elements = reinterpret_cast<T*>(array.data());
  const auto convert = [](auto number) { return tensor::convert<T>(number); };
  if (varies(fill.pattern)) {
    T* next = elements;
    const auto take = [&](auto block) { next = std::ranges::transform(block, next, convert).out; };
    fill.range.is_real ? engine::varying_values<double>(fill, take)
                       : engine::varying_values<int64_t>(fill, take);
  } else if (const Number constant = constant_value(fill);
             to_real(constant) != 0 || std::signbit(to_real(constant))) {
    std::fill_n(elements, array.numel(), std::visit(convert, constant));
  }
  for (const auto& [position, value] : fill.set) elements[position] = std::visit(convert, value);
}

}  // namespace

Range tensor::range_of(DType dtype, const Values& values) {
  if (is_floating(dtype)) {
    return Range::reals(held_bound(dtype, to_real(values.lo.value_or(-8.0)), 1),
                        held_bound(dtype, to_real(values.hi.value_or(8.0)), -1), values.special);
  }
  const int64_t highest = to_integer(max_of(dtype));
  const int64_t lowest = dtype == boolean || dtype == u8 ? 0 : -highest - 1;
  return Range::integers(std::max(lowest, whole_bound(values.lo.value_or(-100.0), std::ceil)),
                         std::min(highest, whole_bound(values.hi.value_or(100.0), std::floor)));
}

detail::Operand tensor::draw_operand(Source& source, std::string_view name, DType dtype,
                                     const Shape& shape, const Values& values,
                                     const Layout& layout) {
  detail::Operand operand{.array = source.array(name, dtype, shape, values, layout),
                          .layout = layout};
  const Range range = range_of(dtype, values);
  if (values.lo) operand.lo = to_real(range.lowest());
  if (values.hi) operand.hi = to_real(range.highest());
  const bool is_endless =
      std::isinf(to_real(values.lo.value_or(0.0))) && std::isinf(to_real(values.hi.value_or(0.0)));
  const Range ordinary = is_endless ? range_of(dtype, {}) : range;
  operand.ordinary_lo = to_real(ordinary.lowest());
  operand.ordinary_hi = to_real(ordinary.highest());
  return operand;
}

Values Values::finite() { return between(-HUGE_VAL, HUGE_VAL); }
Values Values::any() { return {.lo = -HUGE_VAL, .hi = HUGE_VAL, .special = true}; }

Array Source::array(std::string_view name, DType dtype, const Shape& shape, const Values& values,
                    const Layout& layout) {
  const engine::Fill fill = drawer_.fill(name, shape, tensor::range_of(dtype, values));
  Array array(dtype, shape, layout);
  if (array.is_contiguous()) {
    tensor::with_element_type(dtype, [&]<class T>(T) { write_in_place<T>(fill, array); });
  } else if (fill.range.is_real) {
    array.assign(real_values(fill));
  } else {
    array.assign(integer_values(fill));
  }
  if (engine::InputHash* input = drawer_.input_hash()) {
    input->add_array(hash_of_array(array, fill), hash_of_layout(layout));
  }
  return array;
}

Layout Source::layout(std::string_view name, int64_t rank, Overlap overlap) {
  engine::InputHash* input = drawer_.input_hash();
  if (input != nullptr) input->open_layout();
  Layout drawn = group(name, [&](Source& src) {
    Layout layout;
    const auto along_an_axis = [&](int64_t least) {
      return [=](Source& part) {
        return Layout::Axis{.axis = part.integer("axis", 0, rank - 1),
                            .by = part.integer("by", least, least + 2)};
      };
    };
    layout.order = src.permutation("order", rank);
    if (rank > 0) layout.step = src.option("step", along_an_axis(2));
    if (rank > 0) layout.gap = src.option("gap", along_an_axis(1));
    if (rank > 0 && overlap == Overlap::yes) {
      layout.expand =
          src.option("expand", [&](Source& part) { return part.integer("axis", 0, rank - 1); });
    }
    layout.offset =
        src.option("offset", [](Source& part) { return part.integer("", 1, 64); }).value_or(0);
    return layout;
  });
  if (input != nullptr) input->close_layout(hash_of_layout(drawn));
  return drawn;
}

}  // namespace sf
