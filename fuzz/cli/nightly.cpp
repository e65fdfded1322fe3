// `nightly`. A device may need a program of its own, so this process plans the night in the
// folder's record, and has one device after another work on it.
#include <fmt/format.h>

#include <sstream>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/property/errors.h"
#include "fuzz/report/printer.h"
#include "fuzz/run/night.h"

namespace sf::cli {
namespace {

using runner::Device;
using runner::RunRecord;
using Ids = std::vector<std::string>;

/// Empty if it can be used.
std::string why_unusable(const Device& device, const Program& program) {
  if (device.is_simulated)
    return program.is_python() || exists(sibling_program("-simt")) ? "" : why_no_simt();
  try {
    runner::Settings settings = program.settings;
    settings.device = device;
    if (device.is_gpu) runner::WorkerPool({}, settings).solo().start();
    return {};
  } catch (const runner::CannotRun& error) {
    return error.what();
  }
}

bool has_test_for(const Device& device, const Invocation& invocation) {
  const runner::RunOptions run = invocation.run_options();
  return std::ranges::any_of(invocation.program.properties(), [&](const Property& property) {
    return run.settings_for(property.id).device == device;
  });
}

std::vector<Device> devices_for(const Invocation& invocation, RunRecord& night) {
  if (invocation.options.has("--device")) {
    const Device& device = invocation.options.settings.device;
    if (const std::string why = why_unusable(device, invocation.program); !why.empty())
      throw runner::CannotRun(why);
    return {device};
  }
  std::vector<Device> devices;
  for (const Device& device : runner::all_devices) {
    // A Python test that is for simt says so.
    if (device.is_simulated && invocation.program.is_python() && !has_test_for(device, invocation))
      continue;
    if (why_unusable(device, invocation.program).empty()) {
      devices.push_back(device);
    } else if (device.is_gpu) {
      night.note("Nothing ran on a GPU: none could be used.");
    } else if (!invocation.program.simt_pattern.empty()) {
      night.note("No CUDA kernel ran under simt, which is not built.");
    }
  }
  return devices;
}

/// That program has this one's properties, and those of its CUDA files as well.
Ids listed_by_simt_program(const Ids& patterns) {
  std::string output;
  runner::Command list{sibling_program("-simt"),
                       {"shapefuzz", "list", "--device=simt"},
                       [&](std::string_view text) { output += text; }};
  list.words.insert(list.words.end(), patterns.begin(), patterns.end());
  if (const int status = run_command(list); status != 0) {
    output = output.substr(output.find(' ') + 1);
    output.resize(output.find_last_not_of('\n') + 1);
    if (status == bad_input) throw runner::InputError(output);
    throw runner::CannotRun(output);
  }
  std::istringstream lines(output);
  return {std::istream_iterator<std::string>(lines), {}};
}

bool belongs_on(const Device& device, const std::string& id, const Invocation& invocation) {
  const Property* own = runner::property_named(invocation.program.properties(), id);
  if (device.is_simulated && !invocation.program.is_python()) {
    // The others would only run on the CPU again.
    return invocation.options.has("--device") || own == nullptr ||
           runner::matches(invocation.program.simt_pattern, id);
  }
  // A test may ask for one device.
  runner::RunOptions run = invocation.run_options();
  if (!device.is_simulated || invocation.options.has("--device")) run.settings.device = device;
  return own != nullptr && !(device.is_cpu() && own->needs_device) &&
         run.settings_for(id).device == device;
}

/// Throws for bad input, so that it shows at once and not in the morning.
RunRecord plan_night(const Invocation& invocation) {
  RunRecord night = new_record(invocation.options);
  read_corpus(invocation);
  const std::vector<Device> devices = devices_for(invocation, night);
  const Ids& patterns = invocation.options.arguments;
  const Ids selected =
      std::ranges::any_of(devices, &Device::is_simulated) && !invocation.program.is_python()
          ? listed_by_simt_program(patterns)
          : runner::select_properties(invocation.program.properties(), patterns,
                                      [&](const std::string&) { return devices.back().is_cpu(); });
  std::set<std::string> left_out(selected.begin(), selected.end());
  for (const Device& device : devices) {
    runner::DeviceWork work{.device = std::string(device.name)};
    std::ranges::copy_if(selected, std::back_inserter(work.properties),
                         [&](const std::string& id) { return belongs_on(device, id, invocation); });
    for (const std::string& id : work.properties) left_out.erase(id);
    if (!work.properties.empty()) night.devices.push_back(std::move(work));
  }
  if (night.devices.empty()) throw runner::InputError("no device here can run these properties");
  const runner::RunOptions run = invocation.run_options();
  for (const std::string& id : left_out) {
    // A test for the CPU has no use for its contract's `matches_cpu`.
    if (!invocation.program.tests.contains(runner::target_of(id)) ||
        run.settings_for(id).device.is_cpu())
      continue;
    night.put({.id = id,
               .device = std::string(runner::cuda.name),
               .status = runner::Status::error,
               .reason = "its test asks for a GPU, and none could be used"});
  }
  return night;
}

class NightPrinter final : public report::Printer {
 public:
  explicit NightPrinter(const Options& options)
      : Printer(options.text_out(), options.text_style()), options_(options) {}

  void on_turns(size_t searches, runner::Seconds time) override {
    clear();
    fmt::print(options_.text_out(), "{} {} on {} for {:.0f} s\n",
               options_.settings.fuzzer != nullptr ? "Fuzzing" : "Checking",
               runner::counted(static_cast<int64_t>(searches), "property"),
               options_.settings.device.name, std::max(time.count(), 0.0));
  }

 private:
  const Options& options_;
};

void work_in_this_process(const Invocation& invocation) {
  runner::RunOptions run = invocation.run_options();
  run.corpus = read_corpus(invocation);
  NightPrinter printer(invocation.options);
  run_night_on_device(invocation.program.properties(), std::move(run), printer);
}

/// Returns the exit status of the work.
int work_on_device(Invocation invocation, const Device& device) {
  const std::filesystem::path program = sibling_program(device.is_simulated ? "-simt" : "-fuzz");
  if (exists(program)) {
    invocation.words.insert(invocation.words.begin() + 2,
                            fmt::format("--night-device={}", device.name));
    return runner::run_command({program, invocation.words});
  }
  try {
    invocation.options.settings.device = device;
    work_in_this_process(invocation);
    return nothing_new;
  } catch (const std::runtime_error& error) {
    // The record has it too, and the other devices go on.
    fmt::print(stderr, "shapefuzz: {}\n", runner::printable(error.what()));
    return could_not_run;
  }
}

}  // namespace

ExitStatus nightly(const Invocation& invocation) {
  const Options& options = invocation.options;
  if (options.has("--night-device")) {
    runner::catch_interrupts();
    work_in_this_process(invocation);
    return nothing_new;
  }
  const runner::Folder folder(options.settings.out);
  const RunRecord planned = plan_night(invocation);
  folder.lock();
  report::remove_report(folder);
  runner::catch_interrupts();
  RunRecord night = begin_or_resume(planned, folder);
  if (night.started != planned.started)
    fmt::print(options.text_out(), "Resuming night {}\n", night.night);
  const auto save = [&] {
    night.saved = runner::milliseconds_now();
    folder.save({night});
  };
  // Or after a kill, there would be no report.
  save();
  const report::Run so_far = report::run_in(folder, options.settings.command);
  write_report(so_far, digest_of(so_far));

  for (size_t index = 0; index < night.devices.size() && !runner::was_interrupted(); ++index) {
    runner::DeviceWork& work = night.devices[index];
    if (work.done) continue;
    const Device device = runner::device_named(work.device);
    work.seconds_allowed = seconds_for(work, night, *options.settings.time);
    save();
    const int status = work_on_device(invocation, device);
    night = folder.records().at(0);
    if (status > could_not_run && !runner::was_interrupted()) {
      night.note(fmt::format("The work on {} ended with status {}.", device.name, status));
    }
  }
  if (!runner::was_interrupted()) run_benchmarks(invocation, folder, night);
  night.finished =
      std::ranges::all_of(night.devices, &runner::DeviceWork::done) && !runner::was_interrupted();
  save();
  folder.add_to_history(night);
  return publish(invocation, folder);
}

}  // namespace sf::cli
