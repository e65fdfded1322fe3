// Targets that print, start processes, warm up slowly or fail in several places.
#undef NDEBUG
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

namespace unruly {
namespace {

template <class Check>
sf::Property on_length(const char* name, Check check) {
  return sf::property(name, [](sf::Source& source) { return source.dim("L", 1, 4096); }, check);
}

/// Lets a test change the code between two runs.
bool has_file(const char* name) { return std::filesystem::exists(name); }

void two_asserts(int64_t length) {
  assert(length < 20 || !has_file("broken"));
  assert(length < 7);
}

void two_throws(int64_t length) {
  if (length > 2 && has_file("broken")) throw std::runtime_error("no kernel for this");
  if (length > 6) throw std::runtime_error("too many: " + std::to_string(length));
}

void killed(int64_t /*length*/) {
  if (has_file("kill")) std::raise(SIGKILL);
  if (std::filesystem::remove("abort once")) std::raise(SIGABRT);
}

void imports_lazily(int64_t length) {
  static bool has_imported = false;
  if (length > 3 && !std::exchange(has_imported, true)) sleep(1);
  if (length > 20 && has_file("broken")) sf::fail("total", "wrong");
}

void always_slow(int64_t length) {
  if (length > 1) usleep(600'000);
}

/// Goes on until the memory behind its output has shrunk, which it would otherwise never do.
void prints(int64_t /*length*/) {
  const std::string line = std::string(1 << 20, 'x') + "\n";
  for (int count = 0; count < 64; ++count) std::fputs(line.c_str(), stderr);
  struct stat output{};
  while (fstat(STDERR_FILENO, &output) == 0 && output.st_blocks * 512 > 1 << 20) usleep(1000);
  std::fputs("the last line\n", stderr);
  sf::fail("printed", "and its output was freed");
}

void starts_processes(int64_t /*length*/) {
  for (const bool leaves_the_group : {false, true}) {
    if (leaves_the_group && !has_file("sessions")) continue;
    if (fork() != 0) continue;
    if (leaves_the_group) setsid();
    std::ofstream("children", std::ios::app) << getpid() << '\n';
    sleep(200);
    _exit(0);
  }
  sleep(200);
}

sf::Property slow_to_shrink() {
  const auto draw = [](sf::Source& source) {
    const std::vector<int64_t> terms = source.list(
        "terms", 20, 20, [](sf::Source& term) { return term.integer("value", 0, 999); });
    return std::ranges::count_if(terms, [](int64_t term) { return term != 0; });
  };
  return sf::property("to_shrink", draw, [](int64_t terms) {
    usleep(400'000);
    if (terms > 2) sf::fail("total", "wrong");
  });
}

SHAPEFUZZ_TARGET("unruly/places",
                 {{on_length("asserts", two_asserts), on_length("throws", two_throws)}});
SHAPEFUZZ_TARGET("unruly/contract",
                 {{on_length("first", two_throws), on_length("second", two_throws)}});
SHAPEFUZZ_TARGET("unruly/apart/first", {{on_length("", two_throws)}});
SHAPEFUZZ_TARGET("unruly/apart/second", {{on_length("", two_throws)}});
SHAPEFUZZ_TARGET("unruly/process", {{on_length("killed", killed), on_length("prints", prints),
                                     on_length("starts", starts_processes)}});
SHAPEFUZZ_TARGET("unruly/slow", {{on_length("once", imports_lazily),
                                  on_length("always", always_slow), slow_to_shrink()}});

}  // namespace
}  // namespace unruly
