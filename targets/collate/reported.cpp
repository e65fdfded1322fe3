// The reported fault: a default collate, which stacks, given samples of unequal shape.
#include <ATen/ops/stack.h>

#include <shapefuzz/contracts.h>

namespace sf::collation {
namespace {

CollatedTensors stack_fields(const TensorBatch& batch) {
  std::map<std::string, std::vector<at::Tensor>> columns;
  for (const TensorSample& sample : batch.samples) {
    for (const auto& [key, value] : sample) columns[key].push_back(value);
  }
  CollatedTensors collated;
  for (const auto& [key, values] : columns) collated[key] = {.data = at::stack(values)};
  return collated;
}

SHAPEFUZZ_TARGET("collate/reported",
                 collate(stack_fields,
                         {.ragged = Ragged::any_axis, .fields = true, .scalars = true})
                     .only({"round_trip"}));

}  // namespace
}  // namespace sf::collation
