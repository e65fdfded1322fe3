// A program that runs in the background of a test.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "tests/support/program.h"

namespace sf::test {

/// It leads a process group, as a command in a terminal does, and a session that holds its workers.
class Started {
 public:
  Started(const Sandbox& box, const std::string& program, std::vector<std::string> arguments);
  ~Started();
  Started(const Started&) = delete;
  Started& operator=(const Started&) = delete;

  void signal(int number) const;
  void signal_group(int number) const;
  /// The exit status, or 128 and the signal.
  int wait();
  /// Whether any process of its session is still running.
  bool has_survivors() const;

 private:
  pid_t id_;
  bool has_ended_ = false;
};

/// The test's own timeout ends this if the condition never comes to hold.
void wait_until(const std::function<bool()>& condition);

}  // namespace sf::test
