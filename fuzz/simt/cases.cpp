#include "fuzz/simt/cases.h"

#include <algorithm>
#include <string>

#include "fuzz/property/errors.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/simt/machine/fault.h"

namespace sf::simt {

Report judge_case(const Control& control) {
  const Report report = control.end_case();
  if (report.cause == nullptr) return report;
  std::string message = report.message;
  if (report.cause != cause::unsupported) throw runner::DeviceFault{report.cause, message};
  std::ranges::replace(message, '\n', ' ');
  runner::refuse_property(message);
}

void trace_branches(const Control& control, std::function<void(uint64_t)> add) {
  static std::function<void(uint64_t)> kept;
  kept = std::move(add);
  control.trace_branches([](uint64_t branch) { kept(branch); });
}

}  // namespace sf::simt
