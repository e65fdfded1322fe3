// `replay --compute-sanitizer`
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::verbs {

/// Runs the same replay on the GPU, under NVIDIA's tool. Throws runner::CannotRun if the tool is
/// not installed, or does not run the replay to its end.
cli::ExitStatus replay_under_compute_sanitizer(const cli::Invocation& invocation);

}  // namespace sf::verbs
