#include "fuzz/workers/serve.h"

#include <malloc.h>
#include <unistd.h>

#include <cstdio>

#include "fuzz/property/backend.h"
#include "fuzz/workers/channel.h"
#include "fuzz/workers/request_handler.h"

namespace sf::runner {

void serve(int socket, int number, const Settings& settings, WorkerState& state,
           SharedOutcomes& outcomes) {
  // Handing memory back after each large case, to fault it in again, costs a tenth of a search.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  const auto reply = [&](const Reply& message) {
    state.activity = WorkerState::Activity::waiting;
    std::fflush(nullptr);
    send_message(socket, engine::to_bytes(message));
  };
  const RequestHandler::Hooks hooks{.leave = [&](Reply last) {
    last.is_last = true;
    reply(last);
    _exit(0);
  }};
  RequestHandler handler(settings, state, outcomes);
  try {
    open_device(settings.device, number);
    reply({});
    while (const auto message = receive_message(socket)) {
      reply(handler.answer(engine::from_bytes<Request>(*message), hooks));
    }
  } catch (...) {
    reply({.error = Reply::Error::cannot_run, .error_message = reply_to_exception().error_message});
  }
  _exit(0);
}

}  // namespace sf::runner
