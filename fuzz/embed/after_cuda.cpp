#include "fuzz/embed/after_cuda.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>

namespace sf::embed {
namespace {

/// What autograd and CUDA say in a fork of a process that has started them.
constexpr std::array<std::string_view, 4> errors_of_a_fork = {
    "in combination with fork-based multiprocessing", "initialization error", "NOT_INITIALIZED",
    "CUDA driver initialization failed"};

bool is_of_the_fork(const runner::Failure& failure) {
  const std::string text = failure.message + "\n" + failure.output;
  return std::ranges::any_of(errors_of_a_fork, [&](std::string_view phrase) {
    return text.find(phrase) != std::string::npos;
  });
}

}  // namespace

CudaStarted::CudaStarted(const std::string& consequence)
    : CannotRun(consequence +
                ", because this process started CUDA before it forked its workers. Search before "
                "the first CUDA call, of which torch::cuda::is_available() and any backward pass "
                "are two, and make those calls inside the property; or register the property with "
                "SHAPEFUZZ_PROPERTY in a program from shapefuzz_add_test") {}

bool has_started_cuda() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  const auto count_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int count = 0;
  // Until cuInit, each of the driver's functions returns CUDA_ERROR_NOT_INITIALIZED.
  const bool has_started = count_devices != nullptr && count_devices(&count) == 0;
  dlclose(driver);
  return has_started;
}

void refuse_findings_of_the_fork(const std::vector<runner::Result>& results,
                                 const std::filesystem::path& out) {
  std::string consequence;
  for (const runner::Result& result : results) {
    for (const runner::Finding& finding : result.findings) {
      if (!is_of_the_fork(finding.failure)) continue;
      const std::string& message = finding.failure.message;
      consequence = result.id + " failed with \"" + message.substr(0, message.find('\n')) + "\"";
      std::error_code ignored;
      // The file of a kept case is the corpus's.
      if (!out.empty() && finding.file.starts_with((out / "findings").string())) {
        std::filesystem::remove(finding.file, ignored);
      }
    }
  }
  if (!consequence.empty()) throw CudaStarted(consequence);
}

}  // namespace sf::embed
