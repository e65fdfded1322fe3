// The driver's contexts and modules, as far as torch and NVRTC's users need them.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "fuzz/simt/machine/limits.h"
#include "fuzz/simt/runtime/kernels.h"

namespace sf::simt {
namespace {

char the_context = 0;

/// Those that were looked up and not found. Each has a function of its own, to say its name.
std::array<const char*, 256> unknown_names;

template <size_t... index>
constexpr auto unknown_calls(std::index_sequence<index...> /*all*/) {
  return std::array<Error (*)(), sizeof...(index)>{
      [] { return lacks(std::string("the call ") + unknown_names[index]); }...};
}

Error find_driver_call(const char* name, void** function, int* status) {
  if (status != nullptr) *status = 0;
  if (void* found = dlsym(RTLD_DEFAULT, name)) return give(function, found);
  const std::scoped_lock lock(device().mutex);
  const auto known = std::ranges::find_if(unknown_names, [&](const char* one) {
    return one == nullptr || std::strcmp(one, name) == 0;
  });
  if (known == unknown_names.end()) return lacks(std::string("the call ") + name);
  if (*known == nullptr) *known = strdup(name);
  constexpr auto calls = unknown_calls(std::make_index_sequence<unknown_names.size()>());
  return give(function, reinterpret_cast<void*>(calls[known - unknown_names.begin()]));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

SHAPEFUZZ_EXPORT Error cudaGetDriverEntryPoint(const char* name, void** function,
                                               uint64_t /*flags*/, int* status) {
  return find_driver_call(name, function, status);
}
SHAPEFUZZ_EXPORT Error cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                                        unsigned /*version*/, uint64_t /*flags*/,
                                                        int* status) {
  return find_driver_call(name, function, status);
}

SHAPEFUZZ_EXPORT Error cuInit() { return success; }
// This driver writes no log.
SHAPEFUZZ_EXPORT Error cuLogsRegisterCallback() { return success; }
SHAPEFUZZ_EXPORT Error cuLogsUnregisterCallback() { return success; }
SHAPEFUZZ_EXPORT Error cuDriverGetVersion(int* version) {
  return give(version, limits::cuda_version);
}
SHAPEFUZZ_EXPORT Error cuDeviceGetCount(int* count) { return give(count, 1); }
SHAPEFUZZ_EXPORT Error cuDeviceGet(int* handle, int number) {
  return number == 0 ? give(handle, 0) : invalid_device;
}
SHAPEFUZZ_EXPORT Error cuCtxGetDevice(int* handle) { return give(handle, 0); }
SHAPEFUZZ_EXPORT Error cuCtxGetCurrent(void** context) { return give(context, &the_context); }
SHAPEFUZZ_EXPORT Error cuCtxSetCurrent() { return success; }
SHAPEFUZZ_EXPORT Error cuDevicePrimaryCtxRetain(void** context) {
  return give(context, &the_context);
}
SHAPEFUZZ_EXPORT Error cuDevicePrimaryCtxGetState(int /*device*/, unsigned* flags, int* is_active) {
  *flags = 0;
  return give(is_active, 1);
}

SHAPEFUZZ_EXPORT Error cuModuleLoadData(Binary** module, const char* image) {
  if (std::strncmp(image, "\177ELF", 4) == 0)
    return lacks("a way to run machine code, as in a cubin; it needs PTX");
  return api([&] {
    const std::string_view packed = ptx_in(image);
    auto binary = std::make_unique<Binary>();
    binary->modules.push_back(
        std::make_unique<Module>(packed.empty() ? image : std::string(packed)));
    return give(module, binary.release());
  });
}

SHAPEFUZZ_EXPORT Error cuModuleGetFunction(Kernel** kernel, Binary* module, const char* name) {
  return api([&] {
    if (!module->modules[0]->syntax().functions.contains(name)) return not_found;
    Kernel& added = add_kernel(nullptr, *module, strdup(name));
    program_of(added);
    return give(kernel, &added);
  });
}

/// Queued work may still need it.
SHAPEFUZZ_EXPORT Error cuModuleUnload() { return success; }

// NOLINTEND(readability-identifier-naming)

SHAPEFUZZ_ALIAS(cuModuleLoadData, Ex);

}  // namespace sf::simt
