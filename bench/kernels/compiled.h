// `torch.compile` of plain code as a rival. It runs in a Python process, which python/main.py is.
#pragma once

#include <ATen/core/ivalue.h>

#include "bench/kernels/workload.h"

namespace sf::bench {

template <class Item>
c10::IValue tuple_of(const std::vector<Item>& items) {
  return c10::ivalue::Tuple::create(std::vector<c10::IValue>(items.begin(), items.end()));
}

/// Takes the results on the CPU; or for a function that returns nothing, its first argument.
using Judge = std::function<void(const std::vector<at::Tensor>&)>;

/// `function` is a name in `FORMS` of python/plain.py. The entry's check compiles each form for
/// copies of the arguments and judges its results. The fastest is then the one that is timed.
Entry compiled_entry(const std::string& function, const std::vector<c10::IValue>& arguments,
                     const Judge& judge);

}  // namespace sf::bench
