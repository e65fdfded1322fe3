// The reported fault: a camera tracker whose pose never moves, because a no-grad scope that was
// meant for a few lines lasts to the end of the function.
#include <ATen/core/grad_mode.h>

#include "targets/optimizer/aten.h"

namespace sf::optimization {
namespace {

void track_frame(const std::vector<at::Tensor>& pose, const Loss& rendering_loss) {
  // Picking the rays needs the pose's values, but no gradient.
  const at::NoGradGuard no_grad;
  [[maybe_unused]] const at::Tensor viewpoint = pose.front().clone();

  const at::Tensor loss = rendering_loss();
  // Without this line, backward() would say that the loss does not require a gradient.
  loss.requires_grad_(true);
  loss.backward();
}

SHAPEFUZZ_TARGET(
    "optimizer/reported",
    optimizer(aten::optimizer_with(aten::update), {}, track_frame).only({"matches_reference"}));

}  // namespace
}  // namespace sf::optimization
