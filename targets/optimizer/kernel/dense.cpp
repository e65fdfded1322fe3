#include "targets/optimizer/kernel/dense.h"

#include <algorithm>
#include <cstring>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/optimizer/kernel/dense.cpp"
#include <hwy/foreach_target.h>
#include <hwy/cache_control.h>
#include "targets/kernel/pack-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sf::kernel::HWY_NAMESPACE {
namespace {

#include "targets/optimizer/kernel/rules.inc"

constexpr int64_t line_bytes = 64;
/// How far ahead of the arithmetic memory is asked for.
constexpr int64_t prefetch_bytes = 1024;
constexpr size_t tensors_ahead = 2;

/// Everything is a copy, which no store can change, and so stays in registers.
template <class Element, size_t operands>
class Runs {
 public:
  using Real = Wide<Element>;
  static constexpr int64_t lanes = Pack<Real>::lanes;

  HWY_INLINE Runs(const StepRule& rule, const StepTensor& tensor, const OperandData& data)
      : factors_(rule.factors<Real>()), pace_(tensor.pace_in<Real>()) {
    HWY_UNROLL(most_operands)
    for (size_t operand = 0; operand < operands; ++operand) {
      data_[operand] = static_cast<Element*>(data[operand]);
    }
  }

  HWY_INLINE void prefetch(int64_t index) const {
    HWY_UNROLL(most_operands)
    for (const Element* run : data_) hwy::Prefetch(run + index);
  }

  HWY_INLINE void update_pack(int64_t index) const {
    std::array<Pack<Real>, operands> values;
    HWY_UNROLL(most_operands)
    for (size_t operand = 0; operand < operands; ++operand) {
      values[operand] = load(data_[operand] + index);
    }
    apply_rule(factors_, pace_, values);
    HWY_UNROLL(most_operands)
    for (size_t operand = 0; operand < operands; ++operand) {
      if (operand != gradient_operand) store(values[operand], data_[operand] + index);
    }
  }

 private:
  StepFactors<Real> factors_;
  StepPace<Real> pace_;
  std::array<Element*, operands> data_;
};

/// An update in place cannot overlap the pack before, so the tail is padded to one of its own.
template <class Element, size_t operands>
HWY_NOINLINE void update_tail(const StepRule& rule, const StepTensor& tensor,
                              const OperandData& data, int64_t first, int64_t count) {
  std::array<std::array<Element, Runs<Element, operands>::lanes>, operands> padded{};
  OperandData copies{};
  const auto tail = [&](size_t operand) { return static_cast<Element*>(data[operand]) + first; };
  for (size_t operand = 0; operand < operands; ++operand) {
    copies[operand] = padded[operand].data();
    std::memcpy(copies[operand], tail(operand), count * sizeof(Element));
  }
  Runs<Element, operands>(rule, tensor, copies).update_pack(0);
  for (size_t operand = 0; operand < operands; ++operand) {
    if (operand == gradient_operand) continue;
    std::memcpy(tail(operand), copies[operand], count * sizeof(Element));
  }
}

template <class Element, size_t operands>
HWY_INLINE void update_elements(const StepRule& rule, const StepTensor& tensor) {
  const OperandData& data = tensor.data;
  const int64_t count = tensor.elements;
  constexpr int64_t lanes = Runs<Element, operands>::lanes;
  constexpr int64_t ahead = prefetch_bytes / sizeof(Element);
  const Runs<Element, operands> runs(rule, tensor, data);
  int64_t index = 0;
  for (; index + ahead < count; index += lanes) {
    runs.prefetch(index + ahead);
    runs.update_pack(index);
  }
  for (; index + lanes <= count; index += lanes) runs.update_pack(index);
  if (index < count) update_tail<Element, operands>(rule, tensor, data, index, count - index);
}

/// A small tensor is over before the processor has noticed where it lies.
template <class Element, size_t operands>
HWY_INLINE void prefetch_start(const StepTensor& tensor) {
  const int64_t bytes = std::min<int64_t>(tensor.elements * sizeof(Element), prefetch_bytes);
  for (int64_t byte = 0; byte < bytes; byte += line_bytes) {
    HWY_UNROLL(most_operands)
    for (size_t operand = 0; operand < operands; ++operand) {
      hwy::Prefetch(static_cast<const char*>(tensor.data[operand]) + byte);
    }
  }
}

template <class Element, size_t operands>
HWY_NOINLINE void update_each(const StepRule& shared_rule, std::span<const StepTensor> tensors) {
  const StepRule rule = shared_rule;
  for (size_t index = 0; index < tensors.size(); ++index) {
    if (index + tensors_ahead < tensors.size()) {
      prefetch_start<Element, operands>(tensors[index + tensors_ahead]);
    }
    update_elements<Element, operands>(rule, tensors[index]);
  }
}

void update_runs(const StepJob& job, std::span<const StepTensor> tensors) {
  with_floating<hwy::float16_t, hwy::bfloat16_t>(tensors[0].type, [&](auto element) {
    with_operands(job.operands, [&](auto operands) {
      update_each<decltype(element), decltype(operands)::value>(job.rule, tensors);
    });
  });
}

}  // namespace
}  // namespace sf::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sf::kernel {

HWY_EXPORT(update_runs);

void update_dense(const StepJob& job, std::span<const StepTensor> tensors) {
  HWY_DYNAMIC_DISPATCH(update_runs)(job, tensors);
}

void update_dense(const StepJob& job, const StepTensor& tensor, const OperandData& data,
                  int64_t count) {
  const StepTensor run{.data = data, .elements = count, .pace = tensor.pace, .type = tensor.type};
  update_dense(job, {&run, 1});
}

}  // namespace sf::kernel
#endif
