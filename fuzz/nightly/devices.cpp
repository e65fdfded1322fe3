#include "fuzz/nightly/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "fuzz/corpus/files.h"
#include "fuzz/nightly/child.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"

namespace sf::nightly {
namespace {

using Ids = std::vector<std::string>;

/// Empty if a worker can open it.
std::string why_no_gpu() {
  try {
    const runner::WorkerPool pool({.device = "cuda"});
    return {};
  } catch (const runner::CannotRun& error) {
    return error.what();
  }
}

/// That program has this one's properties, and those of its CUDA files as well.
Ids listed_by_simt_program(const Ids& patterns) {
  const ChildFile file;
  Child list{.program = cli::sibling_program("-simt"),
             .arguments = {"shapefuzz", "list", "--device=simt"},
             .log = file.path()};
  list.arguments.insert(list.arguments.end(), patterns.begin(), patterns.end());
  const int status = run_child(list);
  std::string output = runner::read_file(list.log);
  if (status != 0) {
    output = output.substr(output.find(' ') + 1);
    output.resize(output.find_last_not_of('\n') + 1);
    if (status == cli::bad_input) throw runner::InputError(output);
    throw runner::CannotRun(output);
  }
  Ids ids;
  std::istringstream lines(output);
  for (std::string id; std::getline(lines, id);) ids.push_back(id);
  return ids;
}

const Property* own_property(const std::string& id) {
  const auto found = std::ranges::find(runner::all_properties(), id, &Property::id);
  return found == runner::all_properties().end() ? nullptr : &*found;
}

bool belongs_on(const std::string& device, const std::string& id,
                const cli::Invocation& invocation) {
  const Property* own = own_property(id);
  if (device != "simt") return own != nullptr && (device != "cpu" || !own->needs_device);
  // The others would only run on the CPU again.
  return invocation.options.is_device_given || own == nullptr ||
         runner::matches(invocation.program.simt_pattern, id);
}

Ids devices_for(const cli::Invocation& invocation, bool has_simt, record::Part& part) {
  if (invocation.options.is_device_given) {
    const std::string& device = invocation.options.settings.device;
    if (device == "simt" && !has_simt) throw runner::CannotRun(cli::why_no_simt());
    if (const std::string why = device == "cuda" ? why_no_gpu() : ""; !why.empty()) {
      throw runner::CannotRun(why);
    }
    return {device};
  }
  Ids devices = {"cpu"};
  if (has_simt) {
    devices.emplace_back("simt");
  } else if (!invocation.program.simt_pattern.empty()) {
    part.note("No CUDA kernel ran under simt, which is not built.");
  }
  if (why_no_gpu().empty()) {
    devices.emplace_back("cuda");
  } else {
    part.note("Nothing ran on a GPU: none could be used.");
  }
  return devices;
}

}  // namespace

void add_lanes(const cli::Invocation& invocation, record::Part& part) {
  const Ids devices = devices_for(invocation, exists(cli::sibling_program("-simt")), part);
  const Ids& patterns = invocation.options.arguments;
  const Ids selected = std::ranges::count(devices, "simt") > 0
                           ? listed_by_simt_program(patterns)
                           : runner::select_properties(patterns, devices.back());
  for (const std::string& device : devices) {
    record::Lane lane{.device = device};
    std::ranges::copy_if(selected, std::back_inserter(lane.properties),
                         [&](const std::string& id) { return belongs_on(device, id, invocation); });
    if (!lane.properties.empty()) part.lanes.push_back(std::move(lane));
  }
  if (part.lanes.empty()) throw runner::InputError("no device here can run these properties");
}

}  // namespace sf::nightly
