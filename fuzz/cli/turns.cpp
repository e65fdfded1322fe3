#include "fuzz/cli/turns.h"

#include "fuzz/search/time_sharing.h"
#include "fuzz/workers/interrupt.h"

namespace sf::cli {

using runner::Clock;

void take_turns(Session& session, const Searches& searches, runner::Seconds time,
                const TakeTurn& turn) {
  const Clock::time_point start = Clock::now();
  runner::TimeSharing sharing(searches.size(), time);
  while (const auto next = sharing.next(time - (Clock::now() - start))) {
    runner::Search& search = *searches[next->search];
    session.begin(next->search, searches.size(), search.id());
    const int64_t before = search.coverage() + search.new_findings();
    const Clock::time_point begun = Clock::now();
    const bool goes_on = turn(search, runner::after(next->length));
    sharing.record(next->search, Clock::now() - begun,
                   search.coverage() + search.new_findings() > before);
    if (search.is_over()) sharing.close(next->search);
    session.print_new_findings(search.result());
    if (!goes_on || runner::was_interrupted()) return;
  }
}

}  // namespace sf::cli
