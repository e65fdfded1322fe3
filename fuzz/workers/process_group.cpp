// A child leads a process group, so that whatever a target starts ends with it.
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "fuzz/workers/process.h"

namespace sf::runner {
namespace {

/// 0 if the process has gone.
pid_t parent_of(pid_t process) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
  // The name, in brackets, may hold anything.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  char state = 0;
  pid_t parent = 0;
  fields >> state >> parent;
  return parent;
}

struct Group {
  pid_t id;
  /// That of its leader's parent.
  pid_t started_by;
};

std::vector<Group> all_groups() {
  std::vector<Group> groups;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const auto id = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    if (id <= 1 || getpgid(id) != id) continue;
    if (const pid_t parent = parent_of(id); parent > 0) groups.push_back({id, getpgid(parent)});
  }
  return groups;
}

}  // namespace

void lead_process_group(pid_t parent) {
  setpgid(0, 0);
  // A group in the background would be stopped for using the terminal, and so seem to hang.
  std::signal(SIGTTIN, SIG_IGN);
  std::signal(SIGTTOU, SIG_IGN);
  // SIGKILL would leave the rest of the group alive. Targets do not use this signal.
  const int orphaned = SIGRTMAX - 3;
  std::signal(orphaned, [](int) {
    kill(-getpid(), SIGKILL);
    _exit(0);
  });
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, orphaned);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  prctl(PR_SET_PDEATHSIG, orphaned);
  if (getppid() != parent) _exit(0);
}

void kill_groups_started_by(pid_t leader) {
  const std::vector<Group> groups = all_groups();
  std::vector<pid_t> ours = {leader};
  for (size_t next = 0; next < ours.size(); ++next) {
    for (const Group& group : groups) {
      if (group.started_by == ours[next] && std::ranges::count(ours, group.id) == 0) {
        ours.push_back(group.id);
        kill(-group.id, SIGKILL);
      }
    }
  }
}

}  // namespace sf::runner
