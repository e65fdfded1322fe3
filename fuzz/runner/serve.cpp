#include "fuzz/runner/serve.h"

#include <malloc.h>
#include <unistd.h>

#include <cstdio>

#include "fuzz/runner/backend.h"
#include "fuzz/runner/channel.h"
#include "fuzz/runner/server.h"

namespace sf::runner {

void serve(int socket, int number, const Settings& settings, Seat& seat, Board& board) {
  // Handing memory back after each large case, to fault it in again, costs a tenth of a search.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  const auto reply = [&](const Reply& message) {
    seat.activity = Seat::Activity::waiting;
    std::fflush(nullptr);
    send_message(socket, engine::to_bytes(message));
  };
  const Server::Hooks hooks{.leave = [&](Reply last) {
    last.is_last = true;
    reply(last);
    _exit(0);
  }};
  Server server(settings, seat, board);
  try {
    open_device(settings.device, number);
    reply({});
    while (const auto message = receive_message(socket)) {
      reply(server.answer(engine::from_bytes<Request>(*message), hooks));
    }
  } catch (...) {
    reply({.error = Reply::Error::cannot_run, .error_message = reply_to_exception().error_message});
  }
  _exit(0);
}

}  // namespace sf::runner
