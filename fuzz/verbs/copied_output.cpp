#include "fuzz/verbs/copied_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <string>
#include <system_error>
#include <thread>

namespace sf::verbs {
namespace {

[[noreturn]] void throw_error(int error) {
  throw std::system_error(error, std::generic_category(), "cannot pass on standard output");
}

/// Returns `errno`, or 0.
int write_all(int to, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(to, text.data(), text.size());
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) text.remove_prefix(static_cast<size_t>(count));
  }
  return 0;
}

/// Returns the `errno` of a write that failed, or 0. It uses no FILE, whose lock would hold up the
/// other thread's `fflush(nullptr)`.
int copy_lines(int from, int to, const std::function<void(std::string_view)>& on_line) {
  std::array<char, 4096> buffer{};
  std::string line;
  int error = 0;
  for (ssize_t count = 0; (count = read(from, buffer.data(), buffer.size())) != 0;) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return errno;
    const std::string_view text(buffer.data(), static_cast<size_t>(count));
    if (error == 0) error = write_all(to, text);
    for (const char letter : text) {
      if (letter == '\n') {
        on_line(line);
        line.clear();
      } else {
        line += letter;
      }
    }
  }
  if (!line.empty()) on_line(line);
  return error;
}

}  // namespace

void with_copied_output(const std::function<void()>& work,
                        const std::function<void(std::string_view)>& on_line) {
  std::fflush(stdout);
  const int real = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  std::array<int, 2> ends{};
  if (real < 0 || pipe2(ends.data(), O_CLOEXEC) != 0) throw_error(errno);
  int error = 0;
  std::thread copier([&] { error = copy_lines(ends[0], real, on_line); });
  dup2(ends[1], STDOUT_FILENO);
  close(ends[1]);
  std::exception_ptr thrown;
  try {
    work();
  } catch (...) {
    thrown = std::current_exception();
  }
  // This closes the pipe, which ends the copier.
  dup2(real, STDOUT_FILENO);
  copier.join();
  close(ends[0]);
  close(real);
  if (thrown) std::rethrow_exception(thrown);
  if (error != 0) throw_error(error);
}

}  // namespace sf::verbs
