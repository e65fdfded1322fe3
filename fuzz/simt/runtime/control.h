// What the harness asks of the runtime. In Python that is a preloaded library, found by one symbol.
#pragma once

#include <cstdint>

namespace sf::simt {

struct Report {
  /// Null if there is no fault. The texts last until the next case.
  const char* cause;
  const char* message;
  int64_t launches;
  /// A kernel of which a sampled block was too long to finish, or null.
  const char* cut_short;
};

struct Control {
  /// From now on a fault waits for `end_case`, and no kernel runs meanwhile.
  /// `on_progress` is called as blocks end.
  void (*open)(void (*on_progress)());
  void (*close)();
  /// Finishes all work, and clears the fault.
  Report (*end_case)();
  /// From now on, `end_case` gives `add` a hash of each way that the kernels' branches went,
  /// and `compare` gets the integers that their predicates compare, as they do.
  void (*trace_branches)(void (*add)(uint64_t),
                         void (*compare)(uint64_t place, int64_t left, int64_t right,
                                         bool right_is_constant));
  /// For Launch::is_sampled, and is_memory_sparse.
  void (*set_sampled)(bool is_sampled);
  /// By a kernel of this case.
  bool (*has_used_tf32)();
  void (*round_to_tf32)(bool rounds);
};

extern "C" const Control* shapefuzz_simt_control();

}  // namespace sf::simt
