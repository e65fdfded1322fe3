// The memory that workers share with their supervisor. What is in it outlives a crash.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

#include "fuzz/property/trial.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/workers/fuzzer.h"

namespace sf::runner {

template <size_t Capacity>
class SharedText {
 public:
  static constexpr size_t capacity = Capacity;

  void set(std::string_view text) {
    size_ = std::min(text.size(), Capacity);
    std::copy_n(text.begin(), size_, letters_.begin());
  }
  std::string_view get() const { return {letters_.data(), std::min(size_, Capacity)}; }

 private:
  size_t size_;
  std::array<char, Capacity> letters_;
};

/// What one worker is doing.
struct WorkerState {
  enum class Activity : uint8_t { waiting, generating, checking };

  /// Rises as each case is made and checked: a worker whose beats stand still is hanging.
  std::atomic<uint64_t> beats;
  std::atomic<bool> is_untimed;
  std::atomic<int64_t> unreached_calls;
  std::atomic<Activity> activity;
  std::atomic<int64_t> index;
  /// The bytes that do not count towards its limit.
  int64_t inherited_memory;
  /// The fuzzer's current input.
  SharedText<max_fuzz_input_size> input;
};

/// A round of a search. Workers claim case indices in order, so whenever they stop, every index
/// below `next` is either done or in a WorkerState.
struct SharedOutcomes {
  static constexpr int64_t max_round = 4096;

  struct Slot {
    Outcome outcome;
    bool spoils_worker;
    FailureKind kind;
    uint64_t site;
    uint64_t call_site;
    int64_t unreached_calls;
    SharedText<max_cause_size> cause;
    SharedText<max_message_size> message;
    SharedText<max_unchecked_size> unchecked;
  };

  std::optional<int64_t> claim() {
    int64_t index = next;
    while (!stop && index < end) {
      if (next.compare_exchange_weak(index, index + 1)) return index;
    }
    return std::nullopt;
  }
  Slot& slot(int64_t index) { return slots.at(static_cast<size_t>(index % max_round)); }

  std::atomic<int64_t> next;
  std::atomic<int64_t> end;
  std::atomic<bool> stop;
  /// A fuzzer counts the cases that were not discarded, and fills only their slots' `unchecked`.
  std::atomic<int64_t> accepted;
  /// The most that any fuzzer has reached.
  std::atomic<int64_t> branches;
  std::atomic<int64_t> traits;
  /// Tells the fuzzers to leave the rest of the working corpus unread.
  std::atomic<bool> stop_reading;
  std::array<Slot, max_round> slots;
};

/// A zeroed T that forks share. With a descriptor, which it owns, so do programs that inherit that.
template <class T>
class Shared {
 public:
  explicit Shared(int descriptor = -1)
      : descriptor_(descriptor),
        memory_(mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE,
                     MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor, 0)) {
    if (memory_ == MAP_FAILED || (descriptor >= 0 && ftruncate(descriptor, sizeof(T)) != 0)) {
      throw std::system_error(errno, std::generic_category(), "cannot share memory with workers");
    }
  }
  ~Shared() {
    munmap(memory_, sizeof(T));
    if (descriptor_ >= 0) close(descriptor_);
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  int descriptor() const { return descriptor_; }
  T& operator*() const { return *static_cast<T*>(memory_); }
  T* operator->() const { return static_cast<T*>(memory_); }

 private:
  int descriptor_;
  void* memory_;
};

}  // namespace sf::runner
