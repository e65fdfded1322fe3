#include "fuzz/nightly/child.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <thread>

#include "fuzz/workers/argv.h"
#include "fuzz/workers/interrupt.h"
#include "fuzz/workers/process.h"

namespace sf::nightly {
namespace {

[[noreturn]] void become(Child& child) {
  if (!child.log.empty()) {
    const int log = open(child.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
  }
  const std::vector<char*> words = runner::argv_of(child.arguments);
  execv(child.program.c_str(), words.data());
  std::perror(child.program.c_str());
  _exit(127);
}

}  // namespace

ChildFile::ChildFile() : file_(std::tmpfile(), std::fclose) {
  if (!file_)
    throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
}

std::string ChildFile::path() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(fileno(file_.get()));
}

int run_child(Child child) {
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id < 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot start " + child.program.string());
  }
  if (id == 0) {
    runner::die_with(parent);
    become(child);
  }
  int status = 0;
  while (waitpid(id, &status, WNOHANG) == 0) {
    if (runner::was_interrupted()) kill(id, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace sf::nightly
