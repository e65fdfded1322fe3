// Each device needs a program of its own, so this process plans the night, and starts one child
// after another on the folder's record.
#include "fuzz/nightly/night.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/cli/outputs.h"
#include "fuzz/nightly/benchmarks.h"
#include "fuzz/nightly/child.h"
#include "fuzz/nightly/lane.h"
#include "fuzz/nightly/plan.h"
#include "fuzz/workers/interrupt.h"

namespace sf::nightly {
namespace {

using record::Part;

/// The lanes that are left share the time that is left, by their numbers of properties.
double seconds_for(const record::Lane& lane, const Part& part, runner::Seconds time) {
  double seconds = time.count();
  size_t properties = 0;
  for (const record::Lane& other : part.lanes) {
    if (other.done) {
      seconds -= other.seconds_spent;
    } else {
      properties += other.properties.size();
    }
  }
  return std::max(seconds, 0.0) * static_cast<double>(lane.properties.size()) /
         static_cast<double>(properties);
}

Child child_for(const cli::Invocation& invocation, const std::string& device) {
  Child child{.program = cli::sibling_program(device == "simt" ? "-simt" : "-fuzz")};
  if (!exists(child.program)) child.program = cli::sibling_program("");
  for (char** word = invocation.argv; *word != nullptr; ++word) child.arguments.emplace_back(*word);
  child.arguments.insert(child.arguments.begin() + 2, "--lane=" + device);
  return child;
}

void run_lanes(const cli::Invocation& invocation, const record::Folder& folder, Part& part) {
  for (size_t index = 0; index < part.lanes.size() && !runner::was_interrupted(); ++index) {
    record::Lane& lane = part.lanes[index];
    if (lane.done) continue;
    const std::string device = lane.device;
    lane.seconds_allowed = seconds_for(lane, part, *invocation.options.time);
    save(folder, part);
    const int status = run_child(child_for(invocation, device));
    part = folder.parts().at(0);
    if (status > 3 && !runner::was_interrupted()) {
      part.note(fmt::format("The work on {} ended with status {}.", device, status));
    }
  }
}

}  // namespace

cli::ExitStatus run(const cli::Invocation& invocation) {
  const cli::Options& options = invocation.options;
  if (!options.lane.empty()) return run_lane(invocation);
  const record::Folder folder(options.out);
  Part part = plan_night(invocation);
  folder.lock();
  cli::remove_report(folder);
  runner::catch_interrupts();
  part = begin_or_resume(std::move(part), folder, options);
  // Or after a kill, there would be no report.
  save(folder, part);
  cli::write_report(invocation, folder);
  run_lanes(invocation, folder, part);
  const bool is_searched = std::ranges::all_of(part.lanes, &record::Lane::done);
  if (!runner::was_interrupted()) run_benchmarks(invocation, folder, part);
  part.finished = is_searched && !runner::was_interrupted();
  save(folder, part);
  folder.add_to_history(part);
  return cli::publish(invocation, folder);
}

}  // namespace sf::nightly
