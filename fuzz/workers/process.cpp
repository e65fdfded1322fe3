#include "fuzz/workers/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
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

#include "fuzz/property/errors.h"
#include "fuzz/workers/interrupt.h"
#include "fuzz/workers/process_group.h"

namespace sf::runner {
namespace {

constexpr off_t kept_output = 1 << 16;

int checked(int result, std::string_view call) {
  if (result < 0) {
    throw CannotRun(fmt::format("cannot start a worker: {}: {}", call, std::strerror(errno)));
  }
  return result;
}

void become_child(pid_t parent, int output) {
  lead_process_group(parent);
  ignore_interrupts();
  // Shrinking a crash would leave a core file for each step.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
}

}  // namespace

void die_with(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
}

Process::Process(const std::function<pid_t()>& fork, const std::function<void(int)>& main)
    : output_(checked(memfd_create("shapefuzz-output", MFD_CLOEXEC), "memfd_create")) {
  fcntl(output_, F_SETFL, O_APPEND);
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  std::fflush(nullptr);
  const pid_t parent = getpid();
  id_ = checked(fork(), "fork");
  if (id_ == 0) {
    close(ends[0]);
    become_child(parent, output_);
    main(ends[1]);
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
  close(socket_);
  close(output_);
}

int64_t Process::resident_bytes() const {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", id_)) >> mapped >> resident;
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

}  // namespace sf::runner
