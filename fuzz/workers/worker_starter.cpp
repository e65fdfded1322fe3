#include "fuzz/workers/worker_starter.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <sstream>

#include "fuzz/property/backend.h"
#include "fuzz/workers/request_handler.h"

namespace sf::runner {
namespace {

/// Tells a fresh program what a fork would inherit. It starts with the supervisor's id, so that a
/// program which the user's own code starts is not taken for a worker.
constexpr const char* worker_variable = "SHAPEFUZZ_WORKER";

int descriptor_to_share(const Settings& settings) {
  // A limit on the size of files applies to it, so forks do without.
  return settings.worker_command ? memfd_create("shapefuzz", MFD_CLOEXEC) : -1;
}

void detach_from_supervisor(int output) {
  // A scheduler signals the workers too, and that is no finding.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  // Shrinking a crash would leave a core file for each step.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
}

/// A worker's life: it opens the device, says how that went, and answers until the socket closes.
[[noreturn]] void serve(int socket, int number, Properties properties, const Settings& settings,
                        WorkerState& state, SharedOutcomes& outcomes) {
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
  try {
    open_device(settings.device, number);
    const auto loaded = settings.host != nullptr ? settings.host->load() : std::nullopt;
    RequestHandler handler(loaded ? Properties(*loaded) : properties, settings, state, outcomes);
    reply({});
    while (const auto message = receive_message(socket)) {
      reply(handler.answer(engine::from_bytes<Request>(*message), hooks));
    }
    _exit(0);
  } catch (...) {
    reply({.error = Reply::Error::cannot_run, .error_message = reply_to_exception().error_message});
  }
  _exit(0);
}

}  // namespace

WorkerStarter::WorkerStarter(Properties properties, const Settings& settings, int spares_on_a_gpu)
    : properties_(properties),
      settings_(settings),
      spares_on_a_gpu_(spares_on_a_gpu),
      outcomes_(descriptor_to_share(settings)) {}

NewWorker WorkerStarter::start() {
  auto state = std::make_unique<Shared<WorkerState>>(descriptor_to_share(settings_));
  // A fork of an interpreter starts with its models and fixtures.
  if (settings_.host != nullptr) (*state)->inherited_memory = resident_bytes(getpid());
  const auto number = static_cast<int>(
      std::ranges::find_if(living_, &std::weak_ptr<Process>::expired) - living_.begin());
  if (number == std::ssize(living_)) living_.emplace_back();
  const auto command =
      settings_.worker_command ? settings_.worker_command() : std::vector<std::string>();

  const auto main = [&](int socket, int output) {
    detach_from_supervisor(output);
    if (command.empty()) serve(socket, number, properties_, settings_, **state, *outcomes_);
    for (const int kept : {socket, state->descriptor(), outcomes_.descriptor()})
      fcntl(kept, F_SETFD, 0);
    const std::string inherited =
        fmt::format("{} {} {} {} {} {}", getppid(), socket, state->descriptor(),
                    outcomes_.descriptor(), settings_.device.name, settings_.memory_limit);
    setenv(worker_variable, inherited.c_str(), 1);
    become(command.front(), command);
  };
  auto process = std::make_shared<Process>(
      [&] { return settings_.host != nullptr ? settings_.host->fork() : fork(); }, main);
  living_[number] = process;
  return {std::move(state), std::move(process)};
}

NewWorker WorkerStarter::take() {
  while (std::ssize(spares_) <= (settings_.device.is_gpu ? spares_on_a_gpu_ : 0))
    spares_.push_back(start());
  NewWorker oldest = std::move(spares_.front());
  spares_.pop_front();
  return oldest;
}

void WorkerStarter::trim_output() const {
  for (const std::weak_ptr<Process>& process : living_) {
    if (const auto alive = process.lock()) alive->trim_output();
  }
}

bool is_fresh_worker() {
  const char* inherited = std::getenv(worker_variable);
  return inherited != nullptr && std::strtol(inherited, nullptr, 10) == getppid();
}

void serve_as_fresh_worker(Properties properties, Settings settings) {
  const char* text = std::getenv(worker_variable);
  std::istringstream inherited(text != nullptr ? text : "");
  unsetenv(worker_variable);
  pid_t supervisor = 0;
  std::array<int, 3> descriptors{};
  auto& [socket, state, outcomes] = descriptors;
  std::string device;
  inherited >> supervisor >> socket >> state >> outcomes >> device >> settings.memory_limit;
  // Starting the program has undone the handler that kills the group.
  lead_process_group(supervisor);
  for (const int own : descriptors) fcntl(own, F_SETFD, FD_CLOEXEC);
  settings.device = device_named(device);
  // What the program has made so far lies on the GPU that it chose.
  serve(socket, any_gpu, properties, settings, *Shared<WorkerState>(state),
        *Shared<SharedOutcomes>(outcomes));
}

}  // namespace sf::runner
