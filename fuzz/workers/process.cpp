#include "fuzz/workers/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <thread>

#include "fuzz/property/errors.h"

namespace sf::runner {
namespace {

constexpr off_t kept_output = 1 << 16;

int checked(int result, std::string_view call) {
  if (result < 0) {
    throw CannotRun(fmt::format("cannot start a process: {}: {}", call, std::strerror(errno)));
  }
  return result;
}

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });
}

bool was_interrupted() { return interrupted != 0; }

std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  return argv;
}

Process::Process(const std::function<pid_t()>& fork, const std::function<void(int, int)>& main)
    : output_(checked(memfd_create("shapefuzz-output", MFD_CLOEXEC), "memfd_create")) {
  fcntl(output_, F_SETFL, O_APPEND);
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  std::fflush(nullptr);
  const pid_t parent = getpid();
  id_ = checked(fork(), "fork");
  if (id_ == 0) {
    close(ends[0]);
    lead_process_group(parent);
    main(ends[1], output_);
    _exit(0);
  }
  close(ends[1]);
  socket_ = ends[0];
}

Process::~Process() {
  if (!status_) {
    kill_groups_started_by(id_);
    // It may not have made its group yet.
    kill(id_, SIGKILL);
    kill(-id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  // LLVM's OpenMP, which LibTorch may use, removes its file only in a process that exits by itself.
  shm_unlink(fmt::format("/__KMP_REGISTERED_LIB_{}_{}", id_, getuid()).c_str());
  close(socket_);
  close(output_);
}

int64_t resident_bytes(pid_t process) {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

std::optional<int> Process::ended() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) == id_) {
    status_ = status;
    // Now, before the number can be another group's.
    kill(-id_, SIGKILL);
  }
  return status_;
}

void Process::let_finish() const {
  shutdown(socket_, SHUT_WR);
  pollfd hung_up{.fd = socket_};
  poll(&hung_up, 1, /*timeout=*/3000);
}

void Process::abort() const {
  // While the child lives, since only their parents tell whose they are.
  kill_groups_started_by(id_);
  kill(id_, SIGABRT);
  pollfd hung_up{.fd = socket_};
  poll(&hung_up, 1, /*timeout=*/500);
}

std::string Process::output() const {
  const off_t size = lseek(output_, 0, SEEK_END);
  std::string text(static_cast<size_t>(std::clamp<off_t>(size, 0, kept_output)), '\0');
  const ssize_t count = pread(output_, text.data(), text.size(), size - std::ssize(text));
  text.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  return text;
}

void Process::trim_output() const {
  // A hole frees the memory and moves nothing, so it cannot race with a write.
  if (const off_t size = lseek(output_, 0, SEEK_END); size > 4 * kept_output) {
    fallocate(output_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, size - kept_output);
  }
}

void Process::clear_output() const { std::ignore = ftruncate(output_, 0); }

void become(const std::string& program, std::vector<std::string> words) {
  execvp(program.c_str(), argv_of(words).data());
  std::perror(program.c_str());
  _exit(127);
}

int run_command(const Command& command) {
  Process child(fork, [&](int socket, int /*output*/) {
    if (command.on_output) dup2(socket, STDOUT_FILENO);
    if (command.on_output && command.with_errors) dup2(socket, STDERR_FILENO);
    become(command.program, command.words);
  });
  std::array<char, 4096> text{};
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    const std::optional<int> status = child.ended();
    for (ssize_t size = 0; command.on_output && (size = recv(child.socket(), text.data(),
                                                             text.size(), MSG_DONTWAIT)) > 0;) {
      command.on_output({text.data(), static_cast<size_t>(size)});
    }
    if (status) return WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
    if (was_interrupted()) kill(child.id(), SIGTERM);
  }
}

}  // namespace sf::runner
