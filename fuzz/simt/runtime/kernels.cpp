#include "fuzz/simt/runtime/kernels.h"

#include <fmt/format.h>

#include <cstring>
#include <unordered_map>

#include "fuzz/simt/machine/limits.h"

namespace sf::simt {
namespace {

struct Registry {
  std::unordered_map<const void*, Kernel*> kernels;
  std::unordered_map<const void*, std::pair<Binary*, const char*>> variables;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

template <class Field>
Field field_at(const void* start, size_t offset) {
  Field field;
  std::memcpy(&field, static_cast<const char*>(start) + offset, sizeof field);
  return field;
}

std::span<const std::unique_ptr<Module>> modules_of(Binary& binary) {
  while (!binary.images.empty()) {
    const std::string_view text = ptx_in(binary.images.back());
    if (!text.empty()) binary.modules.push_back(std::make_unique<Module>(std::string(text)));
    binary.images.pop_back();
  }
  return binary.modules;
}

Buffer* variable_in(Binary& binary, const char* symbol) {
  for (const std::unique_ptr<Module>& module : modules_of(binary)) {
    if (Buffer* buffer = module->variable(symbol)) return buffer;
  }
  throw Fault{cause::unsupported,
              fmt::format("simt finds no PTX for the variable {}", source_name(symbol))};
}

/// `__fatBinC_Wrapper_t`
struct Wrapper {
  int magic;
  int version;
  const void* image;
  const void* const* linked_images;
};

}  // namespace

/// NVIDIA does not document the format. These offsets are those of what nvcc 12 and 13 write.
std::string_view ptx_in(const void* image) {
  if (field_at<uint32_t>(image, 0) != 0xBA55ED50) return {};
  const char* entry = static_cast<const char*>(image) + field_at<uint16_t>(image, 6);
  const char* const end = entry + field_at<uint64_t>(image, 8);
  std::string_view best;
  for (uint32_t best_capability = 0; entry < end;) {
    const char* payload = entry + field_at<uint32_t>(entry, 4);
    const auto size = field_at<uint64_t>(entry, 8);
    const bool is_plain_ptx =
        field_at<uint16_t>(entry, 0) == 1 && field_at<uint32_t>(entry, 16) == 0;
    const auto capability = field_at<uint32_t>(entry, 28);
    if (is_plain_ptx && capability > best_capability && capability <= limits::capability) {
      best = {payload, strnlen(payload, size)};
      best_capability = capability;
    }
    entry = payload + size;
  }
  return best;
}

Kernel& add_kernel(const void* key, Binary& binary, const char* symbol) {
  auto* kernel = new Kernel{&binary, symbol};
  return *(registry().kernels[key != nullptr ? key : kernel] = kernel);
}

Kernel& kernel_for(const void* key) {
  const auto found = registry().kernels.find(key);
  if (found == registry().kernels.end())
    throw Fault{cause::unsupported,
                "a kernel is launched that no program has registered with simt"};
  return *found->second;
}

const Program& program_of(Kernel& kernel) {
  if (kernel.program != nullptr) return *kernel.program;
  for (const std::unique_ptr<Module>& module : modules_of(*kernel.binary)) {
    if (module->syntax().functions.contains(kernel.symbol))
      return *(kernel.program = &module->kernel(kernel.symbol));
  }
  if (!serves_torch && std::string_view(kernel.symbol).starts_with("_ZN2at6native")) {
    throw Fault{cause::unsupported,
                "simt runs torch's own operators only from Python, with the PYTHONPATH that it "
                "sets: add to that variable, do not replace it, and leave out -I, -E and -S"};
  }
  throw Fault{
      cause::unsupported,
      fmt::format("simt finds no PTX for the kernel {}. If it is your own, build it afresh under "
                  "`python -m shapefuzz simt -- COMMAND`",
                  source_name(kernel.symbol).substr(0, 200))};
}

Buffer* variable_for(const void* key) {
  const auto found = registry().variables.find(key);
  return found == registry().variables.end()
             ? nullptr
             : variable_in(*found->second.first, found->second.second);
}

std::vector<const Program*> readable_kernels() {
  std::vector<const Program*> programs;
  for (const auto& [key, kernel] : registry().kernels) {
    try {
      programs.push_back(&program_of(*kernel));
    } catch (const Fault&) {
    }
  }
  return programs;
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)

SHAPEFUZZ_EXPORT Binary* __cudaRegisterFatBinary(const Wrapper* wrapper) {
  auto* binary = new Binary{{wrapper->image}};
  for (const auto* image = wrapper->linked_images; wrapper->version == 2 && *image != nullptr;
       ++image) {
    binary->images.push_back(*image);
  }
  return binary;
}
SHAPEFUZZ_EXPORT void __cudaRegisterFatBinaryEnd() {}
SHAPEFUZZ_EXPORT void __cudaUnregisterFatBinary() {}
SHAPEFUZZ_EXPORT char __cudaInitModule() { return 1; }

SHAPEFUZZ_EXPORT void __cudaRegisterFunction(Binary* binary, const void* function,
                                             const char* /*address*/, const char* symbol) {
  const std::scoped_lock lock(device().mutex);
  add_kernel(function, *binary, symbol);
}

SHAPEFUZZ_EXPORT void __cudaRegisterVar(Binary* binary, const void* variable,
                                        const char* /*address*/, const char* symbol) {
  const std::scoped_lock lock(device().mutex);
  registry().variables[variable] = {binary, symbol};
}

SHAPEFUZZ_EXPORT void __cudaRegisterManagedVar(Binary* binary, void** variable,
                                               const char* /*address*/, const char* symbol) {
  api([&] {
    *variable = pointer_to(variable_in(*binary, symbol)->start);
    registry().variables[*variable] = {binary, symbol};
    return success;
  });
}

SHAPEFUZZ_EXPORT Error cudaGetSymbolAddress(void** result, const void* symbol) {
  return api([&] {
    const Buffer* variable = variable_for(symbol);
    return variable == nullptr ? invalid_symbol : give(result, pointer_to(variable->start));
  });
}

SHAPEFUZZ_EXPORT Error cudaGetSymbolSize(size_t* result, const void* symbol) {
  return api([&] {
    const Buffer* variable = variable_for(symbol);
    return variable == nullptr ? invalid_symbol : give(result, variable->size);
  });
}

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

}  // namespace sf::simt
