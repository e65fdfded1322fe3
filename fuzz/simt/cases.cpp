#include "fuzz/simt/cases.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "fuzz/property/comparisons.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/simt/machine/fault.h"

namespace sf::simt {
namespace {

int64_t judged_launches = 0;

}  // namespace

int64_t take_launches() { return std::exchange(judged_launches, 0); }

Report judge_case(const Control& control) {
  const Report report = control.end_case();
  judged_launches += report.launches;
  if (report.cause == nullptr) return report;
  std::string message = report.message;
  if (report.cause != cause::unsupported) throw runner::DeviceFault{report.cause, message};
  std::ranges::replace(message, '\n', ' ');
  runner::refuse_property(message);
}

void without_tf32(const Control& control, const std::function<void()>& work) {
  control.round_to_tf32(false);
  const std::shared_ptr<void> restore(nullptr, [&](void*) { control.round_to_tf32(true); });
  work();
}

void trace_branches(const Control& control, std::function<void(uint64_t)> add) {
  static std::function<void(uint64_t)> kept;
  kept = std::move(add);
  control.trace_branches([](uint64_t branch) { kept(branch); }, runner::note_comparison);
}

}  // namespace sf::simt
