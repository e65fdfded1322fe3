// The CPU's only arithmetic: every layout ends here, and so rounds alike.
#pragma once

#include "targets/optimizer/kernel/job.h"

namespace sf::kernel {

/// Updates `count` elements of `tensor`, which lie in a run from each address of `data`.
void update_dense(const StepJob& job, const StepTensor& tensor, const OperandData& data,
                  int64_t count);

/// Updates the whole of some tensors that have one type and no axes.
void update_dense(const StepJob& job, std::span<const StepTensor> tensors);

}  // namespace sf::kernel
