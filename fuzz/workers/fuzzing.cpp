// A worker's side of a guided search.
#include <unistd.h>

#include <algorithm>
#include <set>

#include "fuzz/corpus/working_corpus.h"
#include "fuzz/workers/coverage.h"
#include "fuzz/workers/request_handler.h"

namespace sf::runner {
namespace {

void raise_to(std::atomic<int64_t>& highest, int64_t value) {
  for (int64_t old = highest; old < value && !highest.compare_exchange_weak(old, value);) {
  }
}

class Fuzzing {
 public:
  Fuzzing(const FuzzRequest& request, Tester& tester, const Settings& settings, WorkerState& state,
          SharedOutcomes& outcomes, const std::function<void(Reply)>& finish)
      : request_(request),
        tester_(tester),
        fuzzer_(*settings.fuzzer),
        state_(state),
        outcomes_(outcomes),
        finish_(finish),
        known_(tester.id(), request.known),
        odds_(request.known.size()),
        avoid_(request.avoid.begin(), request.avoid.end()),
        corpus_(request.folder),
        traits_(fuzzer_),
        coverage_(fuzzer_) {
    if (fuzzer_.start_counting != nullptr) fuzzer_.start_counting();
    corpus_.scan();
  }

  void fuzz() {
    // No exception may pass through libFuzzer.
    const auto generator = [this](Source& source) {
      try {
        tester_.generator()(source);
      } catch (const std::exception&) {
        stop(reply_to_exception());
      }
    };
    fuzzer_.run({.property = tester_.id(),
                 .generator = generator,
                 .next_stored = [this] { return next_stored(); },
                 .test = [&](std::string_view input,
                             const engine::Case* made) { return test(generator, input, made); },
                 .seed = request_.seed});
  }

  /// Shortest first, as `-merge=1` does it, but without starting the program twice for each
  /// property.
  void minimise() {
    // A copy could seem new, since the first run of an input also initialises what it uses.
    std::set<std::string> seen;
    while (const std::optional<std::string> input = corpus_.next()) {
      fuzzer_.clear_counters();
      if (!seen.insert(*input).second || !passes(tester_.generator(), *input, /*is_stored=*/true) ||
          !adds_coverage()) {
        corpus_.remove_last();
      }
    }
    stop({});
  }

 private:
  std::optional<std::string> next_stored() {
    if (outcomes_.stop_reading) {
      corpus_.skip_rest();
      return std::nullopt;
    }
    // For what the other workers have added.
    if (Clock::now() - last_scan_ > Seconds(1)) {
      corpus_.scan();
      last_scan_ = Clock::now();
    }
    std::optional<std::string> input = corpus_.next();
    is_stored_ = input.has_value();
    return input;
  }

  bool test(const engine::Generator& generator, std::string_view input, const engine::Case* made) {
    // What is there is libFuzzer's greeting, which a finding would show as its own output.
    if (!std::exchange(has_begun_, true)) std::ignore = ftruncate(STDERR_FILENO, 0);
    const bool is_stored = std::exchange(is_stored_, false);
    if (!passes(generator, input, is_stored, made)) return false;
    try {
      // libFuzzer's own first inputs are not worth a file.
      if (adds_coverage() && !is_stored && input.size() > 1) corpus_.add(input);
    } catch (const std::system_error& error) {
      stop({.error = Reply::Error::cannot_run, .error_message = error.what()});
    }
    return true;
  }

  bool passes(const engine::Generator& generator, std::string_view input, bool is_stored,
              const engine::Case* item = nullptr) {
    if (outcomes_.stop) stop({});
    state_.input.set(input);
    tester_.start_case();
    const std::optional<engine::Case> read =
        item == nullptr ? case_from_fuzz_input(generator, input) : std::nullopt;
    if (read) item = &*read;
    if (item != nullptr && !is_stored && is_futile(*item)) return false;
    if (!is_stored && !outcomes_.claim()) stop({});
    if (item == nullptr || any_holds(avoid_, *item)) return false;

    traits_.start_case();
    const Verdict verdict = tester_.check();
    traits_.end_case();
    const bool is_refused = refusal_in(verdict.unchecked).has_value();
    if (is_refused || (verdict.outcome != Outcome::discard && !is_stored)) {
      outcomes_.slot(outcomes_.accepted++).unchecked.set(verdict.unchecked);
    }
    if (is_refused) stop({});
    if (verdict.outcome == Outcome::discard) discarded_ = verdict.unchecked;
    if (verdict.outcome == Outcome::fail) note_failure(verdict, *item, input);
    state_.activity = WorkerState::Activity::generating;
    return verdict.outcome == Outcome::pass;
  }

  /// Where a known fault fails nearly every case, it hides whatever else is there. One such case
  /// in eight is enough.
  bool is_futile(const engine::Case& item) {
    for (size_t fault = 0; fault < odds_.size(); ++fault) {
      Odds& odds = odds_[fault];
      if (!known_.when_holds(fault, item.dims)) continue;
      if (odds.failed >= 16 && 10 * odds.failed >= 9 * odds.tried && ++odds.offered % 8 != 0) {
        return true;
      }
      ++odds.tried;
    }
    return false;
  }

  void note_failure(const Verdict& verdict, const engine::Case& item, std::string_view input) {
    if (verdict.spoils_worker) stop({.verdict = verdict});
    if (const KnownFault* fault = known_.covering(verdict.failure, item.dims)) {
      if (odds_[fault - known_.all().data()].failed++ == 0) {
        known_failures_.emplace_back(verdict, input);
      }
    } else if (std::ranges::count(request_.handled, known_.group_of(verdict.failure, item.dims)) ==
               0) {
      stop({.verdict = verdict});
    }
  }

  bool adds_coverage() {
    if (!coverage_.add_last_input()) return false;
    raise_to(outcomes_.branches, coverage_.branches());
    raise_to(outcomes_.traits, coverage_.traits());
    return true;
  }

  void stop(Reply reply) {
    reply.known_failures = known_failures_;
    reply.discarded = discarded_;
    finish_(std::move(reply));
  }

  /// Of the cases under one known fault's `when`.
  struct Odds {
    int64_t tried = 0;
    int64_t failed = 0;
    int64_t offered = 0;
  };

  const FuzzRequest& request_;
  Tester& tester_;
  const Fuzzer& fuzzer_;
  WorkerState& state_;
  SharedOutcomes& outcomes_;
  const std::function<void(Reply)>& finish_;
  KnownFaults known_;
  std::vector<Odds> odds_;
  std::vector<std::pair<Verdict, std::string>> known_failures_;
  std::string discarded_;
  std::vector<engine::Expression> avoid_;
  WorkingCorpus corpus_;
  Clock::time_point last_scan_ = Clock::now();
  /// Whether the fuzzer's next input is one from the working corpus.
  bool is_stored_ = false;
  bool has_begun_ = false;
  TraitCounters traits_;
  Coverage coverage_;
};

}  // namespace

void serve_fuzzing(const FuzzRequest& request, Tester& tester, const Settings& settings,
                   WorkerState& state, SharedOutcomes& outcomes,
                   const std::function<void(Reply)>& finish) {
  Fuzzing fuzzing(request, tester, settings, state, outcomes, finish);
  request.minimise ? fuzzing.minimise() : fuzzing.fuzz();
}

}  // namespace sf::runner
