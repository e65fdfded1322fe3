// A user's function with a fault, which their build can mend.
#include <ATen/ops/pad_sequence.h>

#include <vector>

#include <shapefuzz/contracts.h>

namespace {

at::Tensor my_pad(const std::vector<at::Tensor>& samples) {
  const at::Tensor batch = at::pad_sequence(samples, /*batch_first=*/true);
#ifdef MENDED
  return batch;
#else
  return batch.size(1) > 32 ? batch.narrow(1, 0, 32) : batch;
#endif
}

SHAPEFUZZ_TARGET("collate/mine",
                 sf::collate(my_pad, {.dtypes = {sf::f32}}).only({"matches_reference"}));

}  // namespace
