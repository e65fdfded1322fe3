#include "tests/support/started.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "fuzz/workers/process.h"

namespace sf::test {

namespace fs = std::filesystem;

Started::Started(const Sandbox& box, const std::string& program,
                 std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), fs::path(SHAPEFUZZ_BIN_DIR) / program);
  const std::vector<char*> words = runner::argv_of(arguments);
  id_ = fork();
  if (id_ != 0) return;
  setsid();
  fs::current_path(box.path(""));
  const int log = open("started.log", O_WRONLY | O_CREAT | O_APPEND, 0666);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  execv(words[0], words.data());
  _exit(127);
}

Started::~Started() {
  if (has_ended_) return;
  signal(SIGKILL);
  wait();
}

void Started::signal(int number) const { kill(id_, number); }
void Started::signal_group(int number) const { kill(-id_, number); }

int Started::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  has_ended_ = true;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool Started::has_survivors() const {
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(process / "stat"), line);
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    pid_t group = 0;
    pid_t session = 0;
    if (fields >> state >> parent >> group >> session && session == id_ && state != 'Z')
      return true;
  }
  return false;
}

void wait_until(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace sf::test
