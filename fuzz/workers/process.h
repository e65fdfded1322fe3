// A child process, with a socket to it and a hold on what it prints.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sf::runner {

/// Thrown where a supervisor waits for a worker. Not a std::exception, since it is no error.
struct Interrupted {};
/// From now on, SIGINT and SIGTERM only set `was_interrupted`, so that a run can end with a report.
void catch_interrupts();
bool was_interrupted();

/// Pointers into `words`, and then a null one, as `execv` and a C `main` take them.
std::vector<char*> argv_of(std::vector<std::string>& words);

/// In a child: from now on it leads a group, which is killed when `parent` ends, however that ends.
void lead_process_group(pid_t parent);
/// Kills the groups and sessions that the members of a group have started, and theirs in turn.
void kill_groups_started_by(pid_t leader);

int64_t resident_bytes(pid_t process);

class Process {
 public:
  /// Forks, and calls `main` with its end of the socket and a file to print to. The child dies with
  /// this process, and what it starts dies with it. Throws CannotRun.
  Process(const std::function<pid_t()>& fork,
          const std::function<void(int socket, int output)>& main);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  int socket() const { return socket_; }
  /// The status from `waitpid`, once the child has ended.
  std::optional<int> ended();

  /// Closes its input, and gives it a few seconds to end by itself.
  void let_finish() const;
  /// Sends SIGABRT, and gives it a moment to say where it was.
  void abort() const;

  /// The end of what it printed to that file.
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

struct Command {
  std::string program;
  /// With the name that it is to call itself.
  std::vector<std::string> words;
  /// Takes its standard output as that comes; null to leave it on ours.
  std::function<void(std::string_view)> on_output;
  /// Whether standard error goes there too.
  bool with_errors = true;
};

/// In a child. It looks the program up in the PATH.
[[noreturn]] void become(const std::string& program, std::vector<std::string> words);
/// Waits for it, and passes an interrupt on. Returns its exit status, or 128 and its signal.
int run_command(const Command& command);

}  // namespace sf::runner
