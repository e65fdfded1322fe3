// A child process, with a socket to it and a hold on what it prints.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace sf::runner {

/// In a child that has just been forked: it is killed when its parent ends, however that ends.
void die_with(pid_t parent);

class Process {
 public:
  /// Forks, and calls `main` with its end of the socket. `main` must not return. The child dies
  /// with this process, and what it starts dies with it. Throws CannotRun.
  Process(const std::function<pid_t()>& fork, const std::function<void(int socket)>& main);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  int socket() const { return socket_; }
  int64_t resident_bytes() const;
  /// The status from `waitpid`, once the child has ended.
  std::optional<int> ended();

  /// Closes its input, and gives it a few seconds to end by itself.
  void let_finish() const;
  /// Sends SIGABRT, and gives it a moment to say where it was.
  void abort() const;

  /// The end of what it wrote to standard output and standard error.
  std::string output() const;
  /// Frees all but that.
  void trim_output() const;
  void clear_output() const;

 private:
  pid_t id_ = -1;
  int socket_ = -1;
  int output_ = -1;
  std::optional<int> status_;
};

}  // namespace sf::runner
