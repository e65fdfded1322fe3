// Answers a supervisor's requests: the only place where generators and targets run.
#pragma once

#include <functional>
#include <optional>

#include "fuzz/property/registry.h"
#include "fuzz/workers/protocol.h"
#include "fuzz/workers/tester.h"

namespace sf::runner {

class RequestHandler {
 public:
  struct Hooks {
    /// What it throws passes through `answer`.
    std::function<void()> between_cases = [] {};
    /// Sends the reply of a fuzzer, which never returns, and ends the process.
    std::function<void(Reply)> leave;
  };

  RequestHandler(Properties properties, const Settings& settings, WorkerState& state,
                 SharedOutcomes& outcomes)
      : properties_(properties), settings_(settings), state_(state), outcomes_(outcomes) {}

  Reply answer(const Request& request, const Hooks& hooks);

 private:
  const engine::Generator& generator() const { return tester_->generator(); }
  void start_case();
  std::optional<engine::Case> build(const BuildRequest& request);
  /// False if the worker is of no more use.
  bool search(const SearchRequest& request, const std::vector<engine::Expression>& avoid,
              int64_t index);

  Reply handle(const BuildRequest& request, const Hooks& hooks);
  Reply handle(const RunRequest& request, const Hooks& hooks);
  Reply handle(const GuardsRequest& request, const Hooks& hooks);
  Reply handle(const SearchRequest& request, const Hooks& hooks);
  Reply handle(const CountRequest& request, const Hooks& hooks);
  Reply handle(const FuzzRequest& request, const Hooks& hooks);

  Properties properties_;
  const Settings& settings_;
  WorkerState& state_;
  SharedOutcomes& outcomes_;
  std::optional<Tester> tester_;
  /// Of the case that the tester holds, so that a run straight after a build need not build again.
  std::optional<uint64_t> built_hash_;
  bool is_between_cases_ = false;
};

/// A worker's side of a guided search. It works until `outcomes` has no more runs, or until a
/// failure that may be new. A fuzzer cannot be run twice in one process, so `finish` gets the reply
/// and must end the process.
void serve_fuzzing(const FuzzRequest& request, Tester& tester, const Settings& settings,
                   WorkerState& state, SharedOutcomes& outcomes,
                   const std::function<void(Reply)>& finish);

}  // namespace sf::runner
