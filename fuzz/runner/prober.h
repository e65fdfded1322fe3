// Builds and runs single cases of one property, in a worker, for a supervisor.
#pragma once

#include <optional>
#include <string>

#include "fuzz/runner/result.h"
#include "fuzz/runner/worker.h"

namespace sf::runner {

/// Every member throws GeneratorError if the generator throws, crashes or hangs.
class Prober {
 public:
  Prober(const Settings& settings, Worker& worker, std::string property)
      : settings_(settings), worker_(worker), property_(std::move(property)) {}

  const Settings& settings() const { return settings_; }
  const std::string& property() const { return property_; }

  /// Throws engine::CaseError for a stored case that does not fit.
  Reply build(BuildRequest request);
  Shown show(const engine::Node& tree);
  Inputs inputs(const engine::Node& tree) {
    return build({.tree = tree, .wants_inputs = true}).inputs;
  }

  Verdict run(const engine::Node& tree) { return run({.tree = tree}, settings_.timeout); }
  Verdict run(RunRequest request, Seconds timeout);

  /// The finding for a failure, with the rate at which it recurs in fresh workers.
  Finding confirm(const engine::Case& item, const Failure& failure,
                  const KnownFault* known = nullptr);

 private:
  const Settings& settings_;
  Worker& worker_;
  std::string property_;
};

/// Throws the error that an answer carries, if any. A death while checking is a verdict, not one.
void throw_if_error(const Answer& answer);

}  // namespace sf::runner
