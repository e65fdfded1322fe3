#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <system_error>
#include <utility>

#include "fuzz/simt/backend.h"

namespace sf::simt {

[[gnu::weak]] extern uint64_t counters_start[] asm("__start___llvm_prf_cnts");
[[gnu::weak]] extern uint64_t counters_stop[] asm("__stop___llvm_prf_cnts");
void choose_profile_file() asm("__llvm_profile_initialize_file");
int write_profile() asm("__llvm_profile_write_file");

/// Defining this stops clang's runtime from writing a profile at every exit.
int profile_runtime asm("__llvm_profile_runtime") = 0;

namespace {

uint64_t* totals = nullptr;

std::span<uint64_t> counters() { return {counters_start, counters_stop}; }

void write_totals() {
  for (size_t i = 0; i < counters().size(); ++i) counters()[i] += totals[i];
  choose_profile_file();
  write_profile();
}

}  // namespace

bool is_line_counter(uintptr_t address) {
  return address - reinterpret_cast<uintptr_t>(counters().data()) < counters().size_bytes();
}

void start_counting_lines() {
  if (totals != nullptr || counters().empty() || std::getenv("LLVM_PROFILE_FILE") == nullptr)
    return;
  void* memory = mmap(nullptr, counters().size_bytes(), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  totals = static_cast<uint64_t*>(memory);
  // What ran before `main`, or every worker would add it again.
  add_to_line_counts();
  std::atexit(write_totals);
}

void add_to_line_counts() {
  if (totals == nullptr) return;
  for (size_t i = 0; i < counters().size(); ++i) {
    if (counters()[i] != 0) std::atomic_ref(totals[i]) += std::exchange(counters()[i], 0);
  }
}

}  // namespace sf::simt
