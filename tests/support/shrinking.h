// Finds and shrinks a fault in this process, with no runner.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "fuzz/corpus/case_file.h"
#include "fuzz/engine/build.h"
#include "fuzz/engine/plain.h"
#include "fuzz/engine/shrink.h"

namespace sf::test {

/// Draws an input, and says whether it fails.
using Fault = std::function<bool(Source&)>;

class FaultOracle : public engine::Oracle {
 public:
  explicit FaultOracle(const Fault& fault)
      : generator_([this, fault](Source& source) { failed_ = fault(source); }) {}

  std::optional<engine::Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    return engine::repair(generator_, draft, max_elements);
  }
  bool fails(const engine::Case& /*candidate*/) override { return failed_; }
  std::optional<bool> fails_too(const engine::Case& other) override { return fails(other); }

  std::optional<engine::Case> first_failure(uint64_t seed) {
    for (int64_t index = 0; index < 100000; ++index) {
      auto item = engine::generate(generator_, seed, index);
      if (item && failed_) return item;
    }
    return std::nullopt;
  }

 private:
  engine::Generator generator_;
  bool failed_ = false;
};

inline std::string text_of(const engine::Case& item) {
  return runner::tree_text(to_plain(item.tree));
}

/// The shrunk case as JSON.
inline std::string minimum_of(const Fault& fault, uint64_t seed) {
  FaultOracle oracle(fault);
  const auto found = oracle.first_failure(seed);
  return found ? text_of(engine::shrink(*found, oracle)) : "not found";
}

}  // namespace sf::test
