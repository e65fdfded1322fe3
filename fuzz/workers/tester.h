// Makes and checks the cases of one property inside a worker, and tells the supervisor what it is
// doing.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "fuzz/engine/expression.h"
#include "fuzz/property/trial.h"
#include "fuzz/workers/settings.h"
#include "fuzz/workers/shared_memory.h"

namespace sf::runner {

class Tester {
 public:
  Tester(const Property& property, const Settings& settings, WorkerState& state)
      : property_(property),
        settings_(settings),
        state_(state),
        generator_(generator_of(property, trial_)) {}
  Tester(const Tester&) = delete;
  Tester& operator=(const Tester&) = delete;

  const std::string& id() const { return property_.id; }
  /// Running it makes the input that `check` takes.
  const engine::Generator& generator() const { return generator_; }
  const detail::Trial* trial() const { return trial_.get(); }

  void start_case();
  Verdict check();

 private:
  const Property& property_;
  const Settings& settings_;
  WorkerState& state_;
  std::unique_ptr<detail::Trial> trial_;
  engine::Generator generator_;
};

bool any_holds(const std::vector<engine::Expression>& conditions, const engine::Case& item);

/// Any bytes make a case: a stored tree is repaired, and other bytes seed a random one.
std::optional<engine::Case> case_from_fuzz_input(const engine::Generator& generator,
                                                 std::string_view input);

}  // namespace sf::runner
