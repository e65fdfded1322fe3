// A step whose arguments have been checked, as both devices read it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <shapefuzz/kernel/queue.h>
#include <shapefuzz/kernel/view.h>

#include "targets/kernel/shared.h"

namespace sf::kernel {

/// The operands of a slot are its parameter, its gradient and its buffers, in that order. Their
/// number names the rule: SGD has 2, with momentum 3; Adam has 4, with AMSGrad 5.
constexpr int most_operands = 5;
/// The only operand that is not written.
constexpr int gradient_operand = 1;
using OperandData = std::array<void*, most_operands>;

/// Calls `call(std::integral_constant<int, operands>{})`.
template <class Call>
void with_operands(int operands, const Call& call) {
  if (operands == 2) return call(std::integral_constant<int, 2>{});
  if (operands == 3) return call(std::integral_constant<int, 3>{});
  if (operands == 4) return call(std::integral_constant<int, 4>{});
  call(std::integral_constant<int, 5>{});
}

/// Work is shared out in tiles of this much of one parameter, so that tensors of any sizes balance.
constexpr int64_t step_tile_bytes = 1024;

/// What the options come to. Worked out in f64, since 1 - 0.999 keeps four digits in f32.
template <class Real>
struct StepFactors {
  /// -1 to maximize.
  Real sign;
  /// The share of the parameter that joins the gradient, and the share that it keeps of itself.
  Real decay;
  Real undecayed;
  /// The weights of the old value and the new in the first buffer, and in the second.
  Real first_kept;
  Real first_taken;
  Real second_kept;
  Real second_taken;
  Real eps;
  bool nesterov;
};

/// What depends on how far one parameter has come.
template <class Real>
struct StepPace {
  /// For Adam, with the correction of the average's bias.
  Real lr;
  /// Corrects the bias of the root of the squares.
  Real root_scale;
  bool momentum_is_new;
};

struct StepAxis {
  int64_t size;
  std::array<int64_t, most_operands> strides;
};

struct StepTensor {
  OperandData data;
  int64_t elements;
  /// Tiles are numbered through all tensors.
  int64_t first_tile;
  StepPace<double> pace;
  /// Its axes among the job's, from the parameter's smallest stride up. None if every operand is
  /// one run of memory, in the same order.
  int64_t first_axis;
  int rank;
  Type type;
  uint8_t element_bytes;

  template <class Real>
  SHAPEFUZZ_SHARED StepPace<Real> pace_in() const {
    return {static_cast<Real>(pace.lr), static_cast<Real>(pace.root_scale), pace.momentum_is_new};
  }
};

struct StepRule {
  StepFactors<double> in_f64;
  StepFactors<float> in_f32;

  explicit StepRule(const StepFactors<double>& factors);

  template <class Real>
  SHAPEFUZZ_SHARED const StepFactors<Real>& factors() const {
    if constexpr (std::is_same_v<Real, double>) {
      return in_f64;
    } else {
      return in_f32;
    }
  }
};

inline OperandData data_of(std::span<const View* const> views) {
  OperandData data{};
  for (size_t operand = 0; operand < views.size(); ++operand) data[operand] = views[operand]->data;
  return data;
}

struct StepJob {
  int operands = 0;
  StepRule rule;
  /// One for each slot, the empty ones too.
  std::vector<StepTensor> tensors;
  std::vector<StepAxis> axes;
  int64_t tiles = 0;
  int64_t parameter_bytes = 0;

  /// Takes operands that are each a run of `elements`.
  [[gnu::always_inline]] void add_run(const OperandData& data, Type type, int64_t elements,
                                      const StepPace<double>& pace) {
    StepTensor& tensor = tensors.emplace_back();
    for (int operand = 0; operand < most_operands; ++operand) tensor.data[operand] = data[operand];
    tensor.elements = elements;
    tensor.first_tile = tiles;
    tensor.pace = pace;
    tensor.type = type;
    tensor.element_bytes = static_cast<uint8_t>(size_of(type));
    const int64_t bytes = elements * tensor.element_bytes;
    tiles += divide_up(bytes, step_tile_bytes);
    parameter_bytes += bytes;
  }
  /// Takes views of one shape and type, and merges their axes as far as all of them allow.
  void add_strided(std::span<const View* const> views, const StepPace<double>& pace);

  std::span<const StepAxis> axes_of(const StepTensor& tensor) const {
    return std::span(axes).subspan(tensor.first_axis, tensor.rank);
  }

  /// From an operand's first byte to past its last. The tensor is not empty.
  int64_t bytes_spanned(const StepTensor& tensor, int operand) const {
    int64_t span = tensor.rank == 0 ? tensor.elements : 1;
    for (const StepAxis& axis : axes_of(tensor)) span += axis.strides[operand] * (axis.size - 1);
    return span * tensor.element_bytes;
  }
};

/// The last of `count` tensors that starts at or before `tile`, which is the one that holds it.
SHAPEFUZZ_SHARED const StepTensor* tensor_of_tile(const StepTensor* tensors, int64_t count,
                                                  int64_t tile) {
  while (count > 1) {
    const int64_t half = count / 2;
    if (tensors[half].first_tile <= tile) tensors += half;
    count -= half;
  }
  return tensors;
}

void step_on_cpu(const StepJob& job, const Queue& queue);
void step_on_cuda(const StepJob& job, const Queue& queue);

}  // namespace sf::kernel
