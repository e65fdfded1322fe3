// All that the harness does through LibTorch; no other folder of fuzz/ includes its headers.
//
// Start at `AtenBackend` in aten_backend.cpp, which the workers call around each case. tensors.cpp
// turns an Array into a tensor and back, and function.cpp calls a user's function of tensors.
#pragma once

#include "fuzz/property/backend.h"

namespace sf::aten {

runner::Backend& backend();

/// From now on, each c10::Error notes which call into LibTorch raised it. Many operators share one
/// message, so that cannot say.
void track_call_sites();

/// The return address of the call in which the last c10::Error was made. 0 if the program made it
/// itself, as with TORCH_CHECK.
uint64_t last_call_site();

/// From now on, keeps each operator that this thread calls, without those that it calls in turn.
void start_operator_log();
/// Stops, and gives them.
std::vector<explain::OperatorCall> take_operator_log();

}  // namespace sf::aten
