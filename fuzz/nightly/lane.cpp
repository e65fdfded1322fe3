#include "fuzz/nightly/lane.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "fuzz/cli/turns.h"
#include "fuzz/engine/hash.h"
#include "fuzz/nightly/ledger.h"
#include "fuzz/nightly/replays.h"
#include "fuzz/property/errors.h"
#include "fuzz/workers/interrupt.h"

namespace sf::nightly {
namespace {

using runner::Clock;
using runner::Search;
using runner::Seconds;
using runner::was_interrupted;

runner::Settings settings_for(const cli::Options& options, const record::Part& part) {
  runner::Settings settings = options.settings;
  // Each night, shard and resumption draws cases of its own.
  settings.seed = engine::combine(engine::combine(settings.seed, part.shard), part.saved);
  // What a short run leaves unshrunk, the next one takes up.
  settings.shrink_time = std::clamp(*options.time / 10, Seconds(5), settings.shrink_time);
  return settings;
}

class LaneWork {
 public:
  LaneWork(const cli::Invocation& invocation, const record::Folder& folder, Ledger& ledger)
      : options_(invocation.options),
        folder_(folder),
        ledger_(ledger),
        corpus_(cli::read_corpus(invocation)),
        session_(invocation, settings_for(options_, ledger.part())) {
    for (const std::string& id : options_.shard.searches_of(ledger.lane().properties)) {
      search_of(id);
    }
    if (!is_guided()) {
      ledger.part().note("There is no libFuzzer in this build, so `check` ran in place of `fuzz`.");
    }
    session_.on_tick([this] {
      if (!ledger_.is_due()) return;
      if (current_ != nullptr) put(*current_, /*is_final=*/false);
      ledger_.save();
    });
  }

  void run() {
    if (!ledger_.lane().replayed) {
      replay_corpus(session_, corpus_, options_.shard, ledger_);
      ledger_.lane().replayed = !was_interrupted();
    }
    for (const runner::CaseFile& file : unfixed_findings(session_, folder_, ledger_)) {
      Search& search = search_of(file.property);
      work_on(search, [&] { take_up_finding(search, file, ledger_); });
      session_.print_new_findings(search.result());
    }
    search();
    const bool is_done = !was_interrupted();
    for (const auto& search : searches_) put(*search, is_done);
    ledger_.lane().done = is_done;
    ledger_.save();
  }

 private:
  bool is_guided() const { return options_.settings.fuzzer != nullptr; }
  std::filesystem::path working_corpus(const std::string& id) const {
    return folder_.working_corpus(id, options_.settings.device);
  }

  Search& search_of(const std::string& id) {
    const auto found = std::ranges::find(searches_, id, &Search::id);
    if (found != searches_.end()) return **found;
    return *searches_.emplace_back(
        is_guided() ? guided_search(session_.pool(), id, corpus_, working_corpus(id))
                    : random_search(session_.pool(), id, corpus_));
  }

  void put(const Search& search, bool is_final) {
    ledger_.put_search(session_.recorded(search.result()), is_final);
    ledger_.sample_coverage();
  }

  void work_on(Search& search, const std::function<void()>& work) {
    if (was_interrupted()) return;
    const int64_t findings_before = search.new_findings();
    current_ = &search;
    try {
      work();
    } catch (const runner::InputError& error) {
      // One bad corpus file must not cost the whole night.
      search.give_up(error.what());
    }
    current_ = nullptr;
    put(search, /*is_final=*/false);
    if (search.new_findings() > findings_before) ledger_.save();
  }

  void search() {
    if (was_interrupted()) return;
    fmt::print(options_.text_out(), "{} {} on {} for {:.0f} s\n",
               is_guided() ? "Fuzzing" : "Checking",
               report::counted(std::ssize(searches_), "property"), options_.settings.device,
               std::max(ledger_.time_left().count(), 0.0));
    ledger_.start_clock();
    const Seconds to_minimise(is_guided() ? std::min(ledger_.lane().seconds_allowed / 10,
                                                     5.0 * static_cast<double>(searches_.size()))
                                          : 0);
    take_turns(
        session_, searches_, ledger_.time_left() - to_minimise,
        [&](Search& search, Clock::time_point deadline) {
          work_on(search, [&] {
            search.advance({.cases = std::numeric_limits<int64_t>::max(), .deadline = deadline});
          });
          return true;
        });
    if (is_guided()) minimise();
  }

  /// The largest corpora first, in case time runs out.
  void minimise() {
    std::vector<std::pair<int64_t, Search*>> by_size;
    for (const auto& search : searches_) {
      std::error_code ignored;
      by_size.emplace_back(
          std::distance(std::filesystem::directory_iterator(working_corpus(search->id()), ignored),
                        {}),
          search.get());
    }
    std::ranges::stable_sort(by_size, std::greater(), &std::pair<int64_t, Search*>::first);
    const runner::Budget budget{.deadline =
                                    runner::after(std::max(ledger_.time_left(), Seconds(3)))};
    for (const auto& [size, search] : by_size) {
      if (size < 2 || budget.out_of_time()) break;
      work_on(*search, [&] { search->minimise(budget); });
      session_.print_new_findings(search->result());
    }
  }

  const cli::Options& options_;
  const record::Folder& folder_;
  Ledger& ledger_;
  runner::Corpus corpus_;
  cli::Session session_;
  cli::Searches searches_;
  const Search* current_ = nullptr;
};

}  // namespace

cli::ExitStatus run_lane(const cli::Invocation& invocation) {
  const record::Folder folder(invocation.options.out);
  Ledger ledger(folder, invocation.options.lane);
  try {
    LaneWork(invocation, folder, ledger).run();
  } catch (const std::exception& error) {
    ledger.part().note(
        fmt::format("The work on {} stopped: {}", ledger.lane().device, error.what()));
    try {
      ledger.save();
    } catch (const std::system_error&) {
      // The first error is the one to tell.
    }
    throw;
  }
  return cli::nothing_new;
}

}  // namespace sf::nightly
