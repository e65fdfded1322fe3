#include "fuzz/simt/runtime/stream_races.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "fuzz/simt/machine/run.h"

namespace sf::simt {
namespace {

/// For each buffer. A conflict with older work is missed.
constexpr size_t most_uses = 32;

struct Use {
  const Stream* stream;
  uint64_t serial;
  Footprint footprint;
  std::string what;
  const Program* program;

  Fault::Step step(const Footprint::Range& range) const {
    const std::string_view verb = std::array{"read", "write", "atomic"}[footprint.kind];
    if (program == nullptr) return {fmt::format("{} by {}", verb, what)};
    return {fmt::format("{} by kernel {:.200}", verb, program->name),
            program->lines_of(program->code[range.site])};
  }
};

std::vector<Use>& uses_of(Buffer& buffer) {
  static auto& all = *new std::unordered_map<const Buffer*, std::vector<Use>>;
  std::vector<Use>& uses = all[&buffer];
  if (std::exchange(buffer.is_unused, false)) uses.clear();
  return uses;
}

void check_apart(const Use& earlier, const Use& later, const Launch* launch) {
  const Footprint& footprint = later.footprint;
  auto other = earlier.footprint.ranges.begin();
  for (const Footprint::Range& range : footprint.ranges) {
    while (other != earlier.footprint.ranges.end() && other->end <= range.begin) ++other;
    if (other == earlier.footprint.ranges.end()) return;
    if (other->begin >= range.end) continue;
    const uintptr_t address = footprint.buffer->start + std::max(range.begin, other->begin);
    const std::vector<View> views = launch != nullptr ? views_of(*launch) : std::vector<View>();
    Fault fault{cause::stream_race,
                fmt::format("two streams touch {}, and neither waits for the other",
                            name_of_place(*footprint.buffer, address, views)),
                {earlier.step(*other), later.step(range)}};
    if (earlier.serial > later.serial) std::ranges::reverse(fault.steps);
    if (launch != nullptr) fault = fault_in(*launch, fault.cause, fault.problem, fault.steps);
    if (is_suppressed(fault)) return;
    throw std::move(fault);
  }
}

}  // namespace

bool Past::has(const Stream* stream, uint64_t serial) const {
  return serial <= all_until_ || std::ranges::any_of(latest_, [&](const auto& entry) {
           return entry.first == stream && serial <= entry.second;
         });
}

void Past::add(const Stream* stream, uint64_t serial) {
  if (has(stream, serial)) return;
  std::erase_if(latest_, [&](const auto& entry) { return entry.first == stream; });
  latest_.emplace_back(stream, serial);
}

void Past::add(const Past& other) {
  all_until_ = std::max(all_until_, other.all_until_);
  std::erase_if(latest_, [&](const auto& entry) { return entry.second <= all_until_; });
  for (const auto& [stream, serial] : other.latest_) add(stream, serial);
}

void note_footprint(const Turn& turn, Footprint footprint, const std::string& what,
                    const Launch* launch) {
  std::vector<Use>& uses = uses_of(*footprint.buffer);
  Use use{turn.stream, turn.serial, std::move(footprint), what,
          launch != nullptr ? launch->program : nullptr};
  for (const Use& earlier : uses) {
    const Footprint::Kind kind = earlier.footprint.kind;
    const bool may_overlap = kind == use.footprint.kind && kind != Footprint::write;
    if (!may_overlap && !turn.past.has(earlier.stream, earlier.serial)) {
      check_apart(earlier, use, launch);
    }
  }
  std::erase_if(uses, [&](const Use& earlier) {
    return earlier.stream == use.stream && earlier.footprint == use.footprint;
  });
  if (uses.size() == most_uses) uses.erase(uses.begin());
  uses.push_back(std::move(use));
}

}  // namespace sf::simt
