// `replay --compute-sanitizer`
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::cli {

/// Runs the same replay on the GPU, under NVIDIA's tool. Throws runner::CannotRun if the tool is
/// not installed, or does not run the replay to its end.
ExitStatus replay_under_compute_sanitizer(const Invocation& invocation);

}  // namespace sf::cli
