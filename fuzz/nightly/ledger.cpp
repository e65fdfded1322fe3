#include "fuzz/nightly/ledger.h"

#include <algorithm>

#include "fuzz/nightly/plan.h"
#include "fuzz/property/errors.h"
#include "fuzz/record/join.h"

namespace sf::nightly {

using runner::Clock;
using runner::Seconds;
using runner::Status;

Ledger::Ledger(const record::Folder& folder, const std::string& device) : folder_(folder) {
  if (std::vector<record::Part> parts = folder.parts(); !parts.empty())
    part_ = std::move(parts.front());
  const auto lane = std::ranges::find(part_.lanes, device, &record::Lane::device);
  if (lane == part_.lanes.end()) throw runner::InputError("--lane is for `nightly` itself to give");
  lane_ = &*lane;
  seconds_before_ = lane_->seconds_spent;
  // Files that were run before are run again.
  std::erase_if(part_.results, [&](const record::Result& result) {
    return result.device == device && result.status != Status::fixed &&
           part_.findings_run.erase(std::filesystem::path(result.file).filename()) > 0;
  });
  for (record::Result result : part_.results) {
    if (result.device != device || !result.file.empty()) continue;
    // The new ones come back from their files.
    std::erase_if(result.findings, [](const record::Finding& it) { return it.known_as.empty(); });
    if (result.status != Status::error) {
      result.status = result.findings.empty() ? Status::pass : Status::known;
      result.reason = "";
    }
    before_resuming_[result.id] = result;
  }
}

void Ledger::start_clock() { clock_started_ = Clock::now(); }

double Ledger::seconds_spent() const {
  return seconds_before_ + (clock_started_ ? Seconds(Clock::now() - *clock_started_).count() : 0);
}

Seconds Ledger::time_left() const { return Seconds(lane_->seconds_allowed - seconds_spent()); }

void Ledger::put_search(record::Result result, bool is_final) {
  const record::Result& before =
      before_resuming_.try_emplace(result.id, record::Result{.status = Status::pass}).first->second;
  if (result.status == Status::incomplete && result.cases == 0 && before.cases > 0) {
    result.status = Status::pass;
    result.reason = "";
  }
  record::add_to(result, before);
  if (!is_final && result.status != Status::fail && result.status != Status::error) {
    result.status = Status::incomplete;
    result.reason = "not finished";
  }
  part_.put(std::move(result));
}

void Ledger::sample_coverage() {
  record::Lane::Sample sample{.seconds = seconds_spent()};
  for (const record::Result& result : part_.results) {
    if (result.device != lane_->device) continue;
    sample.branches += result.branches;
    sample.traits += result.traits;
  }
  if (sample.branches + sample.traits == 0) return;
  // The last sample moves until it is far enough from the one before.
  constexpr double most_samples = 200;
  std::vector<record::Lane::Sample>& samples = lane_->coverage;
  if (samples.size() >= 2 && samples.back().seconds - samples[samples.size() - 2].seconds <
                                 lane_->seconds_allowed / most_samples) {
    samples.pop_back();
  }
  samples.push_back(sample);
}

bool Ledger::is_due() const {
  return Clock::now() - last_saved_ > Seconds(std::clamp(lane_->seconds_allowed / 100, 1.0, 30.0));
}

void Ledger::save() {
  lane_->seconds_spent = seconds_spent();
  nightly::save(folder_, part_);
  last_saved_ = Clock::now();
}

}  // namespace sf::nightly
