#include "fuzz/workers/request_handler.h"

#include <malloc.h>
#include <sys/mman.h>

#include <utility>

#include "fuzz/checks/constraints.h"
#include "fuzz/engine/large/large.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/property/backend.h"
#include "fuzz/property/features.h"
#include "fuzz/property/history.h"
#include "fuzz/property/registry.h"
#include "fuzz/workers/free_memory.h"

namespace sf::runner {
namespace {

/// Most of a very large case's time would go to faulting in the pages of each copy. So from now on
/// they come from a heap of huge pages, which is never given back.
void recycle_large_blocks(const Settings& settings) {
  static bool is_done = false;
  if (settings.in_process || settings.has_sanitizers() || std::exchange(is_done, true)) return;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no case is running.
  if (mallopt(M_MMAP_MAX, 0) != 1 || mallopt(M_TRIM_THRESHOLD, -1) != 1) return;
  const auto size = static_cast<size_t>(std::min(settings.memory_limit, free_memory()));
  void* heap = nullptr;
  if (posix_memalign(&heap, sysconf(_SC_PAGESIZE), size) != 0) return;
  madvise(heap, size, MADV_HUGEPAGE);
  std::free(heap);
}

}  // namespace

Reply RequestHandler::answer(const Request& request, const Hooks& hooks) {
  if (!tester_ || tester_->id() != request.property) {
    tester_.emplace(find_property(properties_, request.property), settings_, state_);
  }
  set_full_report(false);
  try {
    return std::visit([&](const auto& work) { return this->handle(work, hooks); }, request.work);
  } catch (...) {
    if (std::exchange(is_between_cases_, false)) throw;
    return reply_to_exception();
  }
}

void RequestHandler::start_case() {
  tester_->start_case();
  built_hash_.reset();
}

std::optional<engine::Case> RequestHandler::build(const BuildRequest& request) {
  switch (request.from) {
    case BuildRequest::From::index:
      return engine::generate(generator(), request.seed, request.index);
    case BuildRequest::From::stored:
      return engine::replay(generator(), request.tree);
    case BuildRequest::From::mutant:
      return engine::mutate(generator(), request.tree, request.seed);
    case BuildRequest::From::fuzz_input:
      return case_from_fuzz_input(generator(), request.input);
    case BuildRequest::From::draft:
      break;
  }
  return engine::repair(generator(), request.tree, request.max_elements);
}

Reply RequestHandler::handle(const BuildRequest& request, const Hooks& /*hooks*/) {
  start_case();
  if (is_very_large(request.tree)) recycle_large_blocks(settings_);
  Reply result{.built = build(request)};
  if (!result.built) return result;
  built_hash_ = hash_of(result.built->tree);
  if (request.show) result.shown = show(*tester_->trial(), result.built->tree);
  if (request.wants_inputs) {
    Description description;
    tester_->trial()->show(description);
    result.inputs = description.rows();
  }
  return result;
}

Reply RequestHandler::handle(const RunRequest& request, const Hooks& /*hooks*/) {
  const bool is_built = tester_->trial() != nullptr && built_hash_ == hash_of(request.tree);
  start_case();
  if (is_very_large(request.tree)) recycle_large_blocks(settings_);
  if (!is_built && !engine::repair(generator(), request.tree)) {
    return {.verdict = {.outcome = Outcome::discard}};
  }
  set_full_report(request.full_report);
  if (!request.logs_operators) return {.verdict = tester_->check()};
  current_backend().start_operator_log();
  Verdict verdict = tester_->check();
  verdict.operators = explain::summary_of(current_backend().take_operator_log());
  return {.verdict = verdict};
}

Reply RequestHandler::handle(const GuardsRequest& request, const Hooks& /*hooks*/) {
  start_case();
  if (!engine::repair(generator(), request.tree)) return {};
  Reply result{.guards = checks::constraints_of(*tester_->trial())};
  if (const auto* history = dynamic_cast<const History*>(tester_->trial()))
    result = {.guards = history->constraints(), .most_paths = history->most_paths()};
  if (!result.guards || request.tracing == Tracing::none) return result;
  return {.guards = settings_.host->trace_guards([&] { tester_->check(); },
                                                 request.tracing == Tracing::fake_tensors)};
}

bool RequestHandler::search(const SearchRequest& request,
                            const std::vector<engine::Expression>& avoid, int64_t index) {
  state_.index = index;
  start_case();
  const auto item = engine::generate(generator(), request.seed, index, /*record=*/!avoid.empty());
  const Verdict verdict =
      item && !any_holds(avoid, *item) ? tester_->check() : Verdict{.outcome = Outcome::discard};
  SharedOutcomes::Slot& slot = outcomes_.slot(index);
  slot.outcome = verdict.outcome;
  slot.spoils_worker = verdict.spoils_worker;
  slot.unchecked.set(verdict.unchecked);
  if (refusal_in(verdict.unchecked)) outcomes_.stop = true;
  if (verdict.outcome == Outcome::fail) {
    slot.kind = verdict.failure.kind;
    slot.site = verdict.failure.site;
    slot.call_site = verdict.failure.call_site;
    slot.unreached_calls = verdict.failure.unreached_calls;
    slot.cause.set(verdict.failure.cause);
    slot.message.set(verdict.failure.message);
    if (request.stops_at_failure || verdict.spoils_worker) outcomes_.stop = true;
  }
  return !verdict.spoils_worker;
}

Reply RequestHandler::handle(const SearchRequest& request, const Hooks& hooks) {
  Reply result;
  const std::vector<engine::Expression> avoid(request.avoid.begin(), request.avoid.end());
  while (const auto index = outcomes_.claim()) {
    if (!search(request, avoid, *index)) result.is_last = true;
    is_between_cases_ = true;
    hooks.between_cases();
    is_between_cases_ = false;
  }
  return result;
}

Reply RequestHandler::handle(const CountRequest& request, const Hooks& /*hooks*/) {
  FeatureTally features;
  for (int64_t index = 0; index < request.cases; ++index) {
    start_case();
    if (const auto item = engine::generate(generator(), request.seed, index))
      count_features(*item, features);
  }
  return {.features = {features.begin(), features.end()}};
}

Reply RequestHandler::handle(const FuzzRequest& request, const Hooks& hooks) {
  serve_fuzzing(request, *tester_, settings_, state_, outcomes_, hooks.leave);
  return {.is_last = true};
}

}  // namespace sf::runner
