#include "bench/peers/forked.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iostream>
#include <system_error>

namespace sf::bench {

std::optional<int64_t> forked(const std::function<int64_t()>& work) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  int64_t result = 0;
  if (child == 0) {
    try {
      result = work();
      _exit(write(ends[1], &result, sizeof result) < 0 ? 1 : 0);
    } catch (const std::exception& error) {
      std::cerr << "bench: " << error.what() << '\n';
      _exit(1);
    }
  }
  close(ends[1]);
  const bool answered = read(ends[0], &result, sizeof result) == sizeof result;
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return answered ? std::optional(result) : std::nullopt;
}

}  // namespace sf::bench
