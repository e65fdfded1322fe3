// `--compute-sanitizer`, of `check` and `replay`
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::verbs {

/// Runs the same command on the GPU, under NVIDIA's tool. Throws runner::CannotRun if the tool is
/// not installed, cannot watch the GPU or does not run the command to its end, and if a replay
/// would skip every case.
cli::ExitStatus run_under_compute_sanitizer(const cli::Invocation& invocation);

}  // namespace sf::verbs
