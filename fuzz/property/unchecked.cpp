#include "fuzz/property/unchecked.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fuzz/engine/drawer.h"
#include "fuzz/property/errors.h"

namespace sf::runner {
namespace {

/// Each line is "check\tcause". A refusal comes first, and has no check.
std::string notes_of_case;
constexpr std::string_view skip_mark = "(skipped)\t";
constexpr std::string_view oddity_mark = "(odd)";
constexpr std::string_view gap_mark = "not covered: ";

bool is_next_to_none(int64_t part, int64_t whole) { return part * 20 < whole; }

}  // namespace

void note_unchecked(std::string_view check, std::string_view cause) {
  notes_of_case.append(check).append("\t").append(cause).append("\n");
}

void note_gap(std::string_view check, std::string_view cause) {
  note_unchecked(check, std::string(gap_mark).append(cause));
}

void note_oddity(std::string_view what) { note_unchecked(oddity_mark, what); }

void refuse_property(std::string_view reason) {
  notes_of_case.clear();
  note_unchecked("", reason);
  throw engine::Discard{};
}

std::string notes_of_skip(std::string_view reason) { return std::string(skip_mark).append(reason); }

void note_skip(std::string_view reason) { notes_of_case = notes_of_skip(reason); }

void skip_case(std::string_view reason) {
  note_skip(reason);
  throw engine::Discard{};
}

std::optional<std::string> skip_in(std::string_view notes) {
  if (!notes.starts_with(skip_mark)) return std::nullopt;
  return std::string(notes.substr(skip_mark.size()));
}

std::string take_unchecked() { return std::exchange(notes_of_case, {}); }

std::optional<std::string> refusal_in(std::string_view notes) {
  if (!notes.starts_with('\t')) return std::nullopt;
  return std::string(notes.substr(1, notes.find('\n') - 1));
}

std::string idle_checks_in(std::string_view notes) {
  std::string checks;
  for (size_t end = notes.find('\n'); end != std::string_view::npos; end = notes.find('\n')) {
    if (const std::string_view check = notes.substr(0, notes.find('\t')); check != oddity_mark)
      checks.append(checks.empty() ? "" : " and ").append(check);
    notes.remove_prefix(end + 1);
  }
  return checks;
}

void UncheckedCounts::add(bool was_accepted, std::string_view notes) {
  if (const auto reason = refusal_in(notes)) throw GeneratorError(*reason);
  if (const auto reason = skip_in(notes)) skip_reason_ = *reason;
  if (!was_accepted) return;
  ++cases_;
  for (size_t end = notes.find('\n'); end != std::string_view::npos; end = notes.find('\n')) {
    const size_t tab = notes.find('\t');
    ++causes_[std::string(notes.substr(0, tab))][std::string(notes.substr(tab + 1, end - tab - 1))];
    notes.remove_prefix(end + 1);
  }
}

std::vector<std::string> UncheckedCounts::warnings() const {
  std::vector<std::string> all;
  for (const auto& [check, causes] : causes_) {
    for (const auto& [cause, count] : causes) {
      if (check == oddity_mark && count >= cases_) all.push_back(cause);
      if (cause.starts_with(gap_mark))
        all.push_back(fmt::format("{}: {} of {} cases were {}", check, count, cases_, cause));
    }
  }
  return all;
}

std::string UncheckedCounts::shortfall(int64_t accepted, int64_t discarded) const {
  if (accepted == 0) return fmt::format("no case was accepted: all {} were discarded", discarded);
  if (is_next_to_none(accepted, accepted + discarded)) {
    return fmt::format(
        "nearly all cases were discarded: {} of {}. State the condition in the signature or the "
        "generator, so that cases are drawn to meet it",
        discarded, accepted + discarded);
  }
  for (const auto& [check, causes] : causes_) {
    int64_t idle = 0;
    for (const auto& [cause, count] : causes) idle += count;
    if (check == oddity_mark || !is_next_to_none(cases_ - idle, cases_)) continue;
    const auto commonest =
        std::ranges::max_element(causes, {}, [](const auto& cause) { return cause.second; });
    return fmt::format("{} compared nothing in {} of {} cases: {}", check, idle, cases_,
                       commonest->first);
  }
  return {};
}

}  // namespace sf::runner
