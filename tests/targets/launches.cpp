// Under simt, which counts: each fused call makes a fixed number of launches and never waits.
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

#include <shapefuzz/expect.h>
#include <shapefuzz/fused/collate.h>
#include <shapefuzz/fused/kinematics.h>
#include <shapefuzz/fused/optimizer.h>
#include <shapefuzz/fused/segmentation.h>
#include <shapefuzz/property.h>
#include <shapefuzz/simt.h>

#include "targets/fused/tensors.h"

namespace sf {
namespace {

void pad(int64_t samples) {
  std::vector<at::Tensor> rows;
  while (std::ssize(rows) < samples) rows.push_back(at::ones({std::ssize(rows) % 5}));
  fused::pad(rows);
}

void confusion_and_scores(int64_t samples) {
  const fused::ConfusionOptions options{
      .classes = 3,
      .pred = {fused::MaskForm::logits, fused::ChannelAxis::first},
      .per_sample = true};
  fused::Confusion(at::ones({samples, 3, 2, 2}), at::zeros({samples, 2, 2}, at::kLong), options)
      .overlap({.reduction = fused::ClassReduction::macro, .sample_mean = true})
      .unchecked();
}

void ik_and_fk(int64_t joints) {
  std::vector<int64_t> parents = {-1};
  while (std::ssize(parents) < joints) parents.push_back((std::ssize(parents) - 1) / 2);
  const at::Tensor points = at::ones({2, joints, 3});
  const at::Tensor leaves = at::ones({2, (joints + 1) / 2, 3, 3});
  fused::fk(parents, points, fused::ik(parents, points, points, at::ones({2, joints, 2}), leaves));
}

void adam(int64_t tensors) {
  std::vector<fused::AdamSlot> slots;
  while (std::ssize(slots) < tensors) {
    const auto make = [&] { return at::ones({1 + (std::ssize(slots) % 5)}); };
    slots.push_back({make(), make(), make(), make()});
  }
  fused::adam_step(slots);
}

Property makes(const char* name, void (*call)(int64_t), int64_t launches) {
  const auto check = [=](int64_t count) {
    fused::cpu_queue_override = [] { return kernel::Queue{.is_cuda = true}; };
    simt::counts = {};
    call(count);
    const simt::Counts& seen = simt::counts;
    if (seen.launches != launches) fail("launches", std::to_string(seen.launches));
    if (seen.host_synchronisations + seen.pageable_uploads > 0) fail("waits", "for the device");
  };
  return property(name, [](Source& src) { return src.dim("N", 1, 600); }, check);
}

SHAPEFUZZ_TARGET("launches/fused",
                 {{makes("pad", pad, 1), makes("confusion_and_scores", confusion_and_scores, 2),
                   makes("ik_and_fk", ik_and_fk, 2), makes("adam", adam, 1)}});

}  // namespace
}  // namespace sf
