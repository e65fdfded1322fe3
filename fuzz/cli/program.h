// The parts that a program of properties was built with.
#pragma once

#include <string>

#include "fuzz/property/backend.h"
#include "fuzz/workers/settings.h"

namespace sf::cli {

struct Program {
  /// Null for properties that use no tensor library.
  runner::Backend* backend = nullptr;
  /// Null unless this is the twin built with sanitizers and coverage.
  const runner::Fuzzer* fuzzer = nullptr;
  /// Whether this is the program that has the CUDA files compiled for the CPU.
  bool has_simt = false;
  std::string default_corpus = "corpus";
  /// For `nightly`: the properties that launch CUDA kernels, and the benchmark program that lies
  /// beside this one. Empty for none.
  std::string simt_pattern;
  std::string benchmarks;
  /// For properties in an interpreter: its hooks, and the shell words that started the program.
  runner::Host* host = nullptr;
  std::string command;
};

}  // namespace sf::cli
