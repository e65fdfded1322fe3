// `fuzz`: each worker runs the fuzzer. One stops for a failure that may be news, and all start
// again once that is settled.
#include <algorithm>

#include "fuzz/engine/hash.h"
#include "fuzz/runner/search.h"
#include "fuzz/store/working_corpus.h"

namespace sf::runner {
namespace {

class GuidedSearch final : public Search {
 public:
  GuidedSearch(Pool& pool, const std::string& property, const Corpus& corpus, std::string folder)
      : Search(pool, property, corpus),
        folder_(std::move(folder)),
        seed_(engine::combine(pool.settings().seed, property)) {}

  void minimise(const Budget& budget) override {
    if (!is_over()) guarded([&] { run_round(budget, /*minimise=*/true); });
  }

 private:
  void run(const Budget& budget) override {
    do {
      run_round(budget, /*minimise=*/false);
    } while (!should_stop(budget) && runs_ < budget.cases && !budget.out_of_time());
  }

  void run_round(const Budget& budget, bool minimise) {
    const int64_t first = tally().cases;
    const std::vector<Answer> answers = run_workers(budget, minimise);
    // The board keeps the notes of the last few thousand cases, which stand for all.
    for (int64_t index = std::max(first, tally().cases - Board::max_round); index < tally().cases;
         ++index) {
      unchecked().add(/*was_accepted=*/true, pool().board().slot(index).unchecked.get());
    }
    for (size_t position = 0; position < answers.size(); ++position) {
      const Answer& answer = answers[position];
      throw_if_error(answer);
      for (const auto& [verdict, input] : answer.reply.known_failures) take(verdict, input);
      if (answer.reply.verdict.outcome != Outcome::fail) continue;
      // It spends a run even if its input was a stored one, so that the search ends.
      ++runs_;
      if (answer.died) ++tally().cases;
      const std::string input(pool().seat(position).input.get());
      // An input that was kept while it passed, and now kills a worker, would stop every start.
      if (answer.reply.verdict.spoils_worker) store::WorkingCorpus(folder_).remove(input);
      take(answer.reply.verdict, input);
    }
    tally().discarded = std::max<int64_t>(runs_ - tally().cases, 0);
  }

  std::vector<Answer> run_workers(const Budget& budget, bool minimise) {
    Board& board = pool().board();
    board.next = runs_;
    board.end = budget.cases;
    board.accepted = tally().cases;
    board.branches = tally().branches;
    board.traits = tally().traits;
    board.stop_reading = false;
    const Clock::time_point start = Clock::now();
    const int64_t first = runs_;
    const auto request = [&] {
      return Request{id(), FuzzRequest{.seed = seed_ = engine::mix(seed_ + 1),
                                       .folder = folder_,
                                       .known = triage().known().all(),
                                       .settled = triage().settled_groups(),
                                       .avoid = triage().conditions_to_avoid(/*or_crash=*/true),
                                       .minimise = minimise}};
    };
    return pool().run(minimise ? 1 : pool().settings().jobs, request, [&] {
      // A large working corpus must leave time for new cases.
      if (budget.deadline && Clock::now() - start > (*budget.deadline - start) / 2) {
        board.stop_reading = true;
      }
      if (budget.out_of_time() && (minimise || board.next > first)) board.stop = true;
      runs_ = board.next;
      tally().cases = board.accepted;
      tally().branches = board.branches;
      tally().traits = board.traits;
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
  uint64_t seed_;
  int64_t runs_ = 0;
};

}  // namespace

std::unique_ptr<Search> guided_search(Pool& pool, const std::string& property, const Corpus& corpus,
                                      const std::string& folder) {
  return std::make_unique<GuidedSearch>(pool, property, corpus, folder);
}

}  // namespace sf::runner
