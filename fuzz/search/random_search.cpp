// `check`: cases by index, in rounds.
#include <algorithm>
#include <map>

#include "fuzz/engine/hash.h"
#include "fuzz/property/registry.h"
#include "fuzz/search/search.h"

namespace sf::runner {
namespace {

class RandomSearch final : public Search {
 public:
  RandomSearch(const SearchContext& context, const std::string& property)
      : Search(context, property) {}

 private:
  void run(const Budget& budget) override {
    seed_ = engine::combine(pool().settings().seed, id());
    // Guards get their turns after fixed numbers of cases, so that a seed gives one result.
    constexpr int64_t worth_fake_tensors = 20000;
    const int64_t first = std::max<int64_t>(64 / find_property(pool().properties(), id()).cost, 1);
    if (run_until(std::min(first, budget.cases - (budget.cases / 2)), budget) &&
        run_guards(Tracing::watched_sizes, budget) && run_until(worth_fake_tensors, budget) &&
        run_guards(Tracing::fake_tensors, budget)) {
      run_until(budget.cases, budget);
    }
    if (pool().settings().count_features) count_features();
  }

  /// False if the search is to stop.
  bool run_until(int64_t index, const Budget& budget) {
    const Budget part{std::min(index, budget.cases - solved_), budget.deadline};
    while (index_ < part.cases) {
      if (!run_round(part) || budget.out_of_time()) return false;
    }
    return index_ < budget.cases - solved_;
  }

  /// Its cases take the place of the last random ones.
  bool run_guards(Tracing tracing, const Budget& budget) {
    if (traced_ >= tracing) return true;
    traced_ = tracing;
    const int64_t most = (budget.cases - solved_ - index_) / 2;
    solved_ += flip_guards(tracing, index_, {most, budget.deadline}).value_or(0);
    return !is_over();
  }

  /// False if the search is to stop.
  bool run_round(const Budget& budget) {
    SharedOutcomes& outcomes = pool().outcomes();
    const std::vector<std::string> avoid = triage().conditions_to_avoid();
    const int64_t first = index_;
    const Clock::time_point start = Clock::now();
    outcomes.next = first;
    // Short rounds at first, so that a property that fails at once is not searched for long.
    outcomes.end =
        first + std::min({(16 * first) + 64, SharedOutcomes::max_round, budget.cases - first});
    const std::vector<Answer> answers = pool().run(
        pool().jobs(),
        [&] { return Request{id(), SearchRequest{seed_, avoid, pool().settings().fail_fast}}; },
        [&] {
          // A failure is saved only after its round.
          const bool is_late = budget.out_of_time() || Clock::now() - start > Seconds(1);
          if (is_late && outcomes.next > first) outcomes.stop = true;
          pool().settings().progress("checking", outcomes.next);
        });

    std::map<int64_t, const Answer*> cut_short;
    for (size_t position = 0; position < answers.size(); ++position) {
      const Answer& answer = answers[position];
      if (answer.died && answer.activity == WorkerState::Activity::waiting) throw_if_error(answer);
      if (answer.died || answer.reply.error != Reply::Error::none) {
        cut_short[pool().state(position).index] = &answer;
      }
    }
    // In order of index, whoever ran each: this is why the number of jobs changes nothing.
    // Outcomes from before there was more to avoid are dropped, for the same reason.
    while (index_ < outcomes.next && avoid == triage().conditions_to_avoid()) {
      const int64_t index = index_++;
      const auto found = cut_short.find(index);
      if (found != cut_short.end()) throw_if_error(*found->second);
      const Verdict verdict = found != cut_short.end() ? found->second->reply.verdict
                                                       : verdict_in(outcomes.slot(index));
      unchecked().add(verdict.outcome != Outcome::discard, verdict.unchecked);
      ++(verdict.outcome == Outcome::discard ? tally().discarded : tally().cases);
      if (verdict.outcome != Outcome::fail) continue;
      triage().add(verdict, effort(tally().cases), [&] {
        return rebuilt({.from = BuildRequest::From::index, .seed = seed_, .index = index});
      });
      if (should_stop()) return false;
    }
    return true;
  }

  static Verdict verdict_in(const SharedOutcomes::Slot& slot) {
    Verdict verdict{.outcome = slot.outcome,
                    .spoils_worker = slot.spoils_worker,
                    .unchecked = std::string(slot.unchecked.get())};
    if (slot.outcome == Outcome::fail) {
      verdict.failure = {slot.kind, std::string(slot.cause.get()), std::string(slot.message.get())};
      verdict.failure.site = slot.site;
      verdict.failure.call_site = slot.call_site;
      verdict.failure.unreached_calls = slot.unreached_calls;
    }
    return verdict;
  }

  void count_features() {
    const Answer counted =
        pool().solo().call({id(), CountRequest{seed_, index_}}, pool().settings().timeout);
    throw_if_error(counted);
    tally().features = {counted.reply.features.begin(), counted.reply.features.end()};
  }

  uint64_t seed_ = 0;
  int64_t index_ = 0;
  Tracing traced_ = Tracing::none;
  int64_t solved_ = 0;
};

}  // namespace

std::unique_ptr<Search> random_search(const SearchContext& context, const std::string& property) {
  return std::make_unique<RandomSearch>(context, property);
}

}  // namespace sf::runner
