#pragma once

#include <functional>

#include <shapefuzz/kernel/queue.h>

namespace sf::fused {

/// While it is set, each of this thread's calls on CPU tensors asks it for a queue, in place of
/// LibTorch's threads.
inline thread_local std::function<kernel::Queue()> cpu_queue_override;

/// For each of this thread's calls, on any device.
inline thread_local kernel::detail::TestSwitches test_switches;

}  // namespace sf::fused
