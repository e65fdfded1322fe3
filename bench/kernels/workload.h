// What a domain gives `bench kernels` to time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sf::bench {

/// One way to do the work. Both functions own what they use.
struct Entry {
  /// Does the work once and judges it with the `expect_` functions: a wrong result is not timed.
  std::function<void()> check;
  std::function<void()> work;
};

struct Contest {
  /// What any way must read and write. 0 for work that arithmetic bounds.
  int64_t bytes = 0;
  Entry fused;
  /// What people write with LibTorch.
  Entry usual;
  /// The fastest that we can write from its operators.
  Entry best;
  /// A plain copy of the output, where that is the floor. May be left empty.
  Entry copy;
};

/// The least that `fused` should reach: times the speed of each rival, and a share of bandwidth.
struct Goals {
  std::optional<double> usual;
  std::optional<double> best;
  std::optional<double> copy;
  std::optional<double> bandwidth;
};

struct Workload {
  /// "collate/256_token_rows"
  std::string name;
  /// What the two rivals are, in a few words.
  std::string usual;
  std::string best;
  Goals on_cpu;
  Goals on_gpu;
  /// Puts its tensors on `sf::device()`.
  std::function<Contest()> prepare;
  /// Sized for a GPU. On the CPU it is checked, and not timed.
  bool is_for_gpu = false;
};

/// `fused` alone, as one size varies. Its work must be in proportion to that size.
struct Sweep {
  /// "collate/length"
  std::string name;
  /// A power of two. It is timed with both its neighbours, and at ten times itself.
  int64_t size = 1024;
  std::function<Entry(int64_t size)> prepare;
};

struct Suite {
  std::vector<Workload> workloads;
  std::vector<Sweep> sweeps;
};

/// Every domain's.
Suite& whole_suite();
/// At namespace scope: `const bool is_added = bench::add({.workloads = ..., .sweeps = ...});`
bool add(const Suite& suite);

}  // namespace sf::bench
