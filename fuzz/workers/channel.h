// Whole messages over a stream socket.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sf::runner {

/// False if the other end has gone.
bool send_message(int socket, std::string_view message);
/// Waits for a message. Gives nothing if the other end has gone.
std::optional<std::string> receive_message(int socket);

}  // namespace sf::runner
