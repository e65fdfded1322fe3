#include "bench/kernels/compiled.h"

#include <ATen/Parallel.h>
#include <torch/csrc/jit/serialization/pickle.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <thread>

#include <shapefuzz/aten.h>

#include "fuzz/workers/process.h"
#include "fuzz/workers/protocol.h"

namespace sf::bench {
namespace {

std::vector<std::string> python_command() {
  const std::string root = SHAPEFUZZ_SOURCE_DIR;
  std::vector<std::string> words = {root + "/scripts/python.sh", ""};
  // Unless the toolchain names a Python of its own, this one's torch has no CUDA.
  if (!device().is_cpu() && std::getenv("SHAPEFUZZ_PYTHON_PREFIX") == nullptr) {
    words = {root + "/scripts/pypi-python.sh", "", root + "/bench/simt/requirements.txt"};
  }
  words.insert(words.end(),
               {"-B", root + "/bench/kernels/python/main.py", device().is_cpu() ? "cpu" : "cuda",
                std::to_string(at::get_num_threads())});
  return words;
}

const runner::Process& python() {
  static const runner::Process process(fork, [words = python_command()](int socket, int) {
    dup2(socket, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    runner::become(words[0], words);
  });
  return process;
}

std::vector<c10::IValue> ask(const std::vector<c10::IValue>& request) {
  const std::vector<char> bytes = torch::jit::pickle_save(tuple_of(request));
  runner::send_message(python().socket(), {bytes.data(), bytes.size()});
  const std::optional<std::string> message = runner::receive_message(python().socket());
  if (!message) throw std::runtime_error("Python has ended; what it printed is above");
  const c10::IValue reply = torch::jit::pickle_load({message->begin(), message->end()});
  const auto& parts = reply.toTupleRef().elements();
  if (!parts[0].toStringRef().empty()) throw std::runtime_error(parts[0].toStringRef());
  return parts[1].toTupleRef().elements().vec();
}

/// OpenMP's threads spin for a while after their work, on the cores that the other process needs.
void wait_until_idle(pid_t process) {
  using namespace std::chrono_literals;
  clockid_t clock = 0;
  if (clock_getcpuclockid(process, &clock) != 0) return;
  const auto used = [&] {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  // With OMP_WAIT_POLICY=active they never stop.
  for (int attempt = 0; attempt < 50; ++attempt) {
    const auto before = used();
    std::this_thread::sleep_for(20ms);
    if (used() - before < 1ms) return;
  }
}

}  // namespace

Entry compiled_entry(const std::string& function, const std::vector<c10::IValue>& arguments,
                     const Judge& judge) {
  const auto number = std::make_shared<c10::IValue>();
  const auto check = [=] {
    const std::vector<c10::IValue> reply = ask({"compile", function, tuple_of(arguments)});
    *number = reply[0];
    for (const c10::IValue& form : reply[1].toTupleRef().elements()) {
      std::vector<at::Tensor> results;
      for (const c10::IValue& result : form.toTupleRef().elements()) {
        results.push_back(result.toTensor());
      }
      judge(results);
    }
  };
  const auto seconds_of = [=](int64_t calls) {
    wait_until_idle(getpid());
    const double seconds = ask({"time", *number, calls})[0].toDouble();
    wait_until_idle(python().id());
    return seconds;
  };
  return {.check = check, .seconds_of = seconds_of};
}

}  // namespace sf::bench
