// Splits work over the threads of a queue.
#pragma once

#include <cstdint>
#include <functional>

#include <shapefuzz/kernel/queue.h>

namespace sf::kernel {

struct Part {
  int index = 0;
  int64_t begin = 0;
  int64_t end = 0;
};

/// How many parts `for_each_part` makes of `items` that cost `cost` each; at least 1.
int count_parts(const Queue& queue, int64_t items, int64_t cost);

/// Covers 0 to `items` with ranges of nearly equal size. `work` must not throw.
void for_each_part(const Queue& queue, int64_t items, int64_t cost,
                   const std::function<void(const Part&)>& work);

}  // namespace sf::kernel
