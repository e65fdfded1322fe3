// The bounds are those of python/faults.py and rapidcheck.cpp. The peers' tensors are contiguous.
#include <shapefuzz/function.h>

#include "bench/peers/fault_checks.h"
#include "bench/peers/sides.h"

namespace sf::bench {
namespace {

template <class... Parameters>
Fault with_signature(std::string name, const std::string& signature,
                     bool (*check)(bool, Parameters...), bool crashes = false) {
  const auto version = [&](bool faulty) {
    return given(signature, [=](Parameters... arguments) {
      return fault::holds([&] { return check(faulty, arguments...); });
    });
  };
  return {std::move(name), signature, version(true), version(false), crashes};
}

struct Skeleton {
  std::vector<int64_t> parents;
  Array pose;
  Array leaf_pose;
};

Skeleton skeleton(Source& src) {
  const int64_t batch = src.dim("B", 1, 16);
  const std::vector<int64_t> parents =
      src.list("joints", 1, 24, [](Source& joint) { return joint.earlier("parent"); });
  return {parents, src.array("pose", f32, {batch, std::ssize(parents), 3, 3}),
          src.array("leaf_pose", f32, {batch, std::ssize(fault::leaves_of(parents)), 3, 3})};
}

Property leaves(bool faulty) {
  return given(skeleton, [=](const Skeleton& one) {
    return fault::holds([&] {
      return fault::leaves(faulty, one.parents, to_tensor(one.pose), to_tensor(one.leaf_pose));
    });
  });
}

}  // namespace

std::vector<Fault> faults() {
  const std::string rows = "x: f32[B,L] contiguous; B in 1..8; L in 1..512";
  return {
      with_signature("stack", "samples: list[f32[3,~L], N] contiguous; N in 1..16; L in 1..64",
                     fault::stack),
      with_signature(
          "iou",
          "pred: f32[B,C,H,W] in 0..1 contiguous; target: f32[B,C,H,W] in 0..1 "
          "contiguous; channels_last: bool; B in 1..4; C in 1..4; H in 1..16; W in 1..16",
          fault::iou),
      {"leaves", "", leaves(true), leaves(false)},
      with_signature("adam", "start: f32[D] contiguous; D in 1..256", fault::adam),
      with_signature("cross", "a: f32[B,3] contiguous; b: f32[B,3] contiguous; B in 1..256",
                     fault::cross),
      with_signature("tail", rows, fault::tail),
      with_signature("overflow",
                     "C: int in 1..64; pred: u8[N] in 0..<C contiguous; "
                     "target: u8[N] in 0..<C contiguous; N in 1..256",
                     fault::overflow),
      with_signature("abort", rows, fault::abort, /*crashes=*/true),
  };
}

}  // namespace sf::bench
