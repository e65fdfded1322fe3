#include "fuzz/simt/machine/doubts.h"

#include <algorithm>
#include <cstring>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

/// What the first run left in the pages that it wrote.
using Pages = std::map<std::byte*, std::vector<std::byte>>;

void undo(const Run& run) {
  for (const Races::Written& page : run.races.written) std::ranges::copy(page.before, page.data);
}

bool has_left(const Run& run, const Pages& pages) {
  const auto is_as_it_was = [&](const Races::Written& page) {
    return pages.contains(page.data) ||
           std::equal(page.before.begin(), page.before.end(), page.data);
  };
  return std::ranges::all_of(run.races.written, is_as_it_was) &&
         std::ranges::all_of(pages, [](const auto& page) {
           return std::equal(page.second.begin(), page.second.end(), page.first);
         });
}

}  // namespace

void Doubts::add(const Key& key, Fault fault) {
  if (!is_suppressed(fault)) suspects_.emplace_back(key, std::move(fault));
}

std::optional<Fault> Doubts::try_out(Doubt kind, const std::function<bool()>& changes_outcome) {
  std::vector<const std::pair<Key, Fault>*> group;
  for (const auto& suspect : suspects_) {
    if (std::get<Doubt>(suspect.first) == kind) group.push_back(&suspect);
  }
  experiment_ = kind;
  const auto first_ones_matter = [&](size_t count) {
    chosen_.clear();
    for (size_t index = 0; index < count; ++index) chosen_.insert(group[index]->first);
    return changes_outcome();
  };
  if (group.empty() || !first_ones_matter(group.size())) return std::nullopt;
  size_t harmless = 0;
  size_t harmful = group.size();
  while (harmful - harmless > 1) {
    const size_t middle = (harmless + harmful) / 2;
    (first_ones_matter(middle) ? harmful : harmless) = middle;
  }
  return group[harmful - 1]->second;
}

std::optional<Fault> Doubts::settle(Run& first) {
  if (first.has_used_heap)
    return first.fault ? std::nullopt : std::optional(suspects_.front().second);
  Pages results;
  for (const Races::Written& page : first.races.written) {
    results[page.data].assign(page.data, page.data + page.before.size());
  }
  undo(first);
  const auto changes_outcome = [&] {
    Run run(first.launch, *this, (4 * first.loops) + 100'000);
    run.run();
    // After a fault, the only question is whether the doubt caused it.
    const bool differs = first.fault ? !run.fault && !run.ran_out_of_loops
                                     : run.fault || run.ran_out_of_loops || !has_left(run, results);
    undo(run);
    return differs;
  };

  std::optional<Fault> fault;
  for (const Doubt kind :
       {Doubt::stale_read, Doubt::early_read_of_lower, Doubt::early_read_of_higher,
        Doubt::lost_write, Doubt::lost_after_second}) {
    if (!fault) fault = try_out(kind, changes_outcome);
  }
  // Zero, and huge numbers of both signs: a maximum or a minimum may hide the NaN of the first run.
  for (const Doubt kind : {Doubt::unwritten, Doubt::absent_lane}) {
    for (const int junk : {0x00, 0x7B, 0xFB}) {
      junk_ = static_cast<std::byte>(junk);
      if (!fault) fault = try_out(kind, changes_outcome);
    }
  }
  for (const auto& [data, bytes] : results) std::ranges::copy(bytes, data);
  return fault;
}

}  // namespace sf::simt
