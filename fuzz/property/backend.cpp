#include "fuzz/property/backend.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <new>

#include <shapefuzz/device.h>
#include <shapefuzz/expect.h>

#include "fuzz/engine/hash.h"
#include "fuzz/property/errors.h"

namespace sf {
namespace runner {
namespace {

Device opened_device;
int cpu_scopes = 0;

Backend*& backend_slot() {
  static Backend plain;
  static Backend* current = &plain;
  return current;
}

std::string current_exception_type() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return "foreign exception";
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type->name();
}

}  // namespace

Device device_named(std::string_view name, std::string_view option) {
  const auto* found = std::ranges::find(all_devices, name, &Device::name);
  if (found != all_devices.end()) return *found;
  throw InputError(fmt::format("{}: expected cpu, cuda or simt, found \"{}\"", option, name));
}

void Backend::open(const Device& device, int /*worker*/) {
  if (device.is_cpu()) return;
  throw CannotRun(fmt::format("--device {}: this program has no LibTorch", device.name));
}

Backend& current_backend() { return *backend_slot(); }
void set_backend(Backend& backend) { backend_slot() = &backend; }

void open_device(const Device& device, int worker) {
  opened_device = device;
  current_backend().open(device, worker);
}

Thrown read_current_exception() {
  Thrown thrown;
  try {
    throw;
  } catch (const std::bad_alloc& error) {
    thrown = {.message = error.what(), .is_refusal = false, .is_out_of_memory = true};
  } catch (const std::exception& error) {
    const std::optional<Thrown> own = current_backend().read(error);
    thrown = own ? *own : Thrown{.message = error.what()};
  } catch (...) {
    thrown = {.message = "threw something that is not a std::exception", .is_refusal = false};
  }
  if (thrown.type.empty()) thrown.type = current_exception_type();
  if (thrown.type == "testing::internal::GoogleTestFailureException") {
    thrown.source_line = thrown.message.substr(0, thrown.message.find(": Failure"));
    thrown.site = engine::combine(0, thrown.source_line);
  }
  return thrown;
}

}  // namespace runner

std::string_view device_name() {
  return (runner::cpu_scopes > 0 ? runner::cpu : runner::opened_device).name;
}

OnCpu::OnCpu() { ++runner::cpu_scopes; }
OnCpu::~OnCpu() { --runner::cpu_scopes; }

bool refuses(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::exception&) {
    if (!runner::read_current_exception().is_refusal) throw;
    return true;
  }
  return false;
}

void expect_refusal(std::string_view label, std::string_view what,
                    const std::function<void()>& call) {
  if (!refuses(call)) fail(label, "accepted " + std::string(what) + ", and should refuse");
}

}  // namespace sf
