// `fuzz`: each worker runs the fuzzer. One stops for a failure that may be new, and all start
// again once that is handled.
#include <algorithm>

#include "fuzz/corpus/working_corpus.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/errors.h"
#include "fuzz/search/search.h"

namespace sf::runner {
namespace {

class GuidedSearch final : public Search {
 public:
  GuidedSearch(const SearchContext& context, const std::string& property, std::string folder)
      : Search(context, property), folder_(std::move(folder)) {}

  void minimise(const Budget& budget) override {
    if (!is_over()) guarded([&] { run_round(budget, /*minimise=*/true); });
  }

 private:
  void run(const Budget& budget) override {
    if (traced_ == Tracing::none) run_guards(Tracing::watched_sizes, budget);
    while (!is_over()) {
      Budget round = budget;
      if (traced_ == Tracing::watched_sizes) {
        const Seconds until_worth_fake_tensors(10 - effort(0).seconds);
        if (until_worth_fake_tensors.count() <= 0) {
          run_guards(Tracing::fake_tensors, budget);
          continue;
        }
        round.deadline = std::min(after(until_worth_fake_tensors),
                                  budget.deadline.value_or(Clock::time_point::max()));
      }
      run_round(round, /*minimise=*/false);
      if (should_stop() || runs_ >= budget.cases || budget.out_of_time()) break;
    }
  }

  /// The fuzzer goes on from the cases that pass.
  void run_guards(Tracing tracing, const Budget& budget) {
    const auto keep = [&](const engine::Case& item) {
      try {
        WorkingCorpus(folder_).add(engine::to_fuzz_input(item.tree, id()));
      } catch (const std::system_error& error) {
        throw CannotRun(error.what());
      }
    };
    const std::optional<int64_t> checked =
        flip_guards(tracing, 0, {(budget.cases - runs_) / 2, budget.deadline}, keep);
    runs_ += checked.value_or(0);
    traced_ = checked ? tracing : Tracing::fake_tensors;
  }

  void run_round(const Budget& budget, bool minimise) {
    const int64_t first = tally().cases;
    const std::vector<Answer> answers = run_workers(budget, minimise);
    // The slots keep the notes of the last few thousand cases, which stand for all.
    for (int64_t index = std::max(first, tally().cases - SharedOutcomes::max_round);
         index < tally().cases; ++index) {
      unchecked().add(/*was_accepted=*/true, pool().outcomes().slot(index).unchecked.get());
    }
    for (size_t position = 0; position < answers.size(); ++position) {
      const Answer& answer = answers[position];
      throw_if_error(answer);
      unchecked().add(/*was_accepted=*/false, answer.reply.discarded);
      for (const auto& [verdict, input] : answer.reply.known_failures) take(verdict, input);
      if (answer.reply.verdict.outcome != Outcome::fail) continue;
      // It spends a run even if its input was a stored one, so that the search ends.
      ++runs_;
      if (answer.died) ++tally().cases;
      const std::string input(pool().state(position).input.get());
      // An input that was kept while it passed, and now kills a worker, would stop every start.
      if (answer.reply.verdict.spoils_worker) WorkingCorpus(folder_).remove(input);
      take(answer.reply.verdict, input);
    }
    tally().discarded = std::max<int64_t>(runs_ - tally().cases, 0);
  }

  std::vector<Answer> run_workers(const Budget& budget, bool minimise) {
    SharedOutcomes& outcomes = pool().outcomes();
    outcomes.next = runs_;
    outcomes.end = budget.cases;
    outcomes.accepted = tally().cases;
    outcomes.branches = tally().branches;
    outcomes.traits = tally().traits;
    outcomes.stop_reading = false;
    const Clock::time_point start = Clock::now();
    const int64_t first = runs_;
    const auto request = [&] {
      return Request{
          id(), FuzzRequest{.seed = engine::combine(engine::combine(pool().settings().seed, id()),
                                                    ++starts_),
                            .folder = folder_,
                            .known = triage().known().all(),
                            .handled = triage().handled_groups(),
                            .avoid = triage().conditions_to_avoid(/*or_crash=*/true),
                            .minimise = minimise}};
    };
    return pool().run(minimise ? 1 : pool().jobs(), request, [&] {
      // A large working corpus must leave time for new cases.
      if (budget.deadline && Clock::now() - start > (*budget.deadline - start) / 2) {
        outcomes.stop_reading = true;
      }
      if (budget.out_of_time() && (minimise || outcomes.next > first)) outcomes.stop = true;
      runs_ = outcomes.next;
      tally().cases = outcomes.accepted;
      tally().branches = outcomes.branches;
      tally().traits = outcomes.traits;
      pool().settings().progress(minimise ? "minimising" : "fuzzing", runs_);
    });
  }

  void take(const Verdict& verdict, const std::string& input) {
    const auto make_case = [&] {
      return rebuilt({.from = BuildRequest::From::fuzz_input, .input = input});
    };
    if (!triage().add_as_known(verdict, make_case)) {
      triage().add(verdict, effort(std::max<int64_t>(tally().cases, 1)), make_case);
    }
  }

  std::string folder_;
  /// Each start of a fuzzer has a seed of its own.
  uint64_t starts_ = 0;
  int64_t runs_ = 0;
  /// The last way in which guards have been traced, or need not be.
  Tracing traced_ = Tracing::none;
};

}  // namespace

std::unique_ptr<Search> guided_search(const SearchContext& context, const std::string& property,
                                      const std::string& folder) {
  return std::make_unique<GuidedSearch>(context, property, folder);
}

}  // namespace sf::runner
