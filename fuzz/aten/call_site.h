// Which call into LibTorch raised an error. Many operators share one message, so that cannot say.
#pragma once

#include <cstdint>

namespace sf::aten {

/// From now on, each c10::Error notes its call as it is made.
void track_call_sites();

/// The return address of the call in which the last c10::Error was made. 0 if the program made it
/// itself, as with TORCH_CHECK.
uint64_t last_call_site();

}  // namespace sf::aten
