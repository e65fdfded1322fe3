// The tensor faults, each beside its fix. python/checks.py calls the same operators.
// Each returns whether its property holds. An exception counts as a failure.
#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace sf::bench::fault {

/// Stacks ragged samples without padding them.
bool stack(bool faulty, const std::vector<at::Tensor>& samples);
/// Takes a channels-last target for a channels-first one.
bool iou(bool faulty, const at::Tensor& pred, const at::Tensor& target, bool channels_last);
/// Takes all the leaves of a skeleton to lie at one depth.
bool leaves(bool faulty, const std::vector<int64_t>& parents, const at::Tensor& pose,
            const at::Tensor& leaf_pose);
/// Trains inside a no-grad scope.
bool adam(bool faulty, const at::Tensor& start);
/// Lets `cross` take the first axis of size 3.
bool cross(bool faulty, const at::Tensor& a, const at::Tensor& b);
/// Sums in blocks of 32, and loses a last block of one element.
bool tail(bool faulty, const at::Tensor& x);
/// Numbers the cells of a confusion matrix in uint8.
bool overflow(bool faulty, int64_t classes, const at::Tensor& pred, const at::Tensor& target);
/// Ends the process on several rows of more than 8.
bool abort(bool faulty, const at::Tensor& x);

std::vector<int64_t> leaves_of(const std::vector<int64_t>& parents);

/// False if `check` throws.
template <class Check>
bool holds(const Check& check) {
  try {
    return check();
  } catch (const c10::Error&) {
    return false;
  }
}

}  // namespace sf::bench::fault
