// Launches, and what a program may ask about a kernel.
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <set>

#include <shapefuzz/simt.h>

#include "fuzz/simt/machine/limits.h"
#include "fuzz/simt/runtime/kernels.h"

namespace sf::simt {
namespace {

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

/// cudaLaunchConfig_t
struct Configuration {
  Extent grid;
  Extent block;
  size_t shared_bytes;
  StreamHandle stream;
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

/// The start of cudaFuncAttributes.
struct FunctionAttributes {
  size_t shared_bytes;
  size_t constant_bytes;
  size_t local_bytes;
  int most_threads;
  int registers;
  int ptx_version;
  int binary_version;
  int cache_mode;
  int most_dynamic_shared_bytes;
  int carveout;
};

/// Of `<<<>>>`, whose arguments may themselves launch.
thread_local std::vector<Configuration> pushed;

/// The command learns which kernels ran, and from the name that this gives, which launches did not.
std::string log_launch(const Program& program) {
  static auto& seen = *new std::set<const Program*>;
  if (seen.insert(&program).second) log_entry("kernel", program.name);
  if (device().runs_cases) return "";
  std::string name = fmt::format("{}.{}", getpid(), device().launches);
  return log_entry("launch", fmt::format("{} {:.100}", name, program.name)) ? name : "";
}

void run_launch(Launch& launch, const Turn& turn, const std::string& name) {
  launch.serial = turn.serial;
  note_launch(*launch.program);
  Outcome outcome = execute(launch);
  if (!name.empty()) log_entry("end", name);
  if (!outcome.printed.empty()) {
    std::fwrite(outcome.printed.data(), 1, outcome.printed.size(), stdout);
    std::fflush(stdout);
  }
  if (outcome.was_cut_short) device().cut_short = launch.program->name;
  if (outcome.fault && outcome.fault->cause == cause::host_pointer &&
      device().registered_ranges > 0) {
    outcome.fault->cause = cause::unsupported;
    outcome.fault->problem = "simt lacks a kernel's access to memory from cudaHostRegister";
  }
  if (outcome.fault) throw std::move(*outcome.fault);
  for (Footprint& footprint : outcome.footprints) {
    note_footprint(turn, std::move(footprint), "", &launch);
  }
}

Error launch_kernel(const void* key, const Configuration& configuration, void** arguments,
                    bool is_cooperative = false) {
  for (const LaunchAttribute& attribute :
       std::span(configuration.attributes, configuration.attribute_count)) {
    constexpr int cooperative = 2;
    constexpr int cluster_size = 4;
    // The others are about caches, priorities and starting early.
    constexpr uint32_t harmless =
        1 << 0 | 1 << 1 | 1 << 3 | 1 << 5 | 1 << 6 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 14;
    if (attribute.id == cooperative) {
      is_cooperative = attribute.value[0] != 0;
    } else if (attribute.id == cluster_size
                   ? attribute.value[0] * attribute.value[1] * attribute.value[2] != 1
                   : attribute.id > 31 || (harmless >> attribute.id & 1) == 0) {
      return lacks(fmt::format("the launch attribute {}", attribute.id));
    }
  }
  return api([&] {
    Kernel& kernel = kernel_for(key);
    const Program& program = program_of(kernel);
    Launch launch{.grid = configuration.grid,
                  .block = configuration.block,
                  .dynamic_shared_bytes = configuration.shared_bytes,
                  .arguments = std::vector<std::byte>(program.argument_bytes)};
    for (const Variable& parameter : program.parameters) {
      std::memcpy(&launch.arguments[parameter.offset], *arguments++, parameter.size);
    }
    return submit(kernel, std::move(launch), configuration.stream, is_cooperative);
  });
}

}  // namespace

Error submit(Kernel& kernel, Launch launch, StreamHandle stream, bool is_cooperative) {
  const bool runs_cases = device().runs_cases;
  if (runs_cases && device().fault) return fault_status();
  launch.program = &program_of(kernel);
  launch.shared_allowance = kernel.shared_allowance;
  launch.is_sampled = device().is_sampled;
  launch.is_cooperative = is_cooperative;
  check_limits(launch);
  ++counts.launches;
  ++device().launches;
  Buffer* workspace = is_cooperative ? allocate(8, Residence::device) : nullptr;
  if (workspace != nullptr) {
    std::memset(workspace->data, 0, workspace->size);
    launch.workspace = workspace->start;
  }
  const std::string name = log_launch(*launch.program);
  enqueue(stream, [launch = std::move(launch), name](const Turn& turn) mutable {
    run_launch(launch, turn, name);
  });
  if (workspace != nullptr) retire(*workspace);
  if (runs_cases) return fault_status();
  // A forked Python process leaves by _exit, with its last kernels not waited for.
  if (may_run_unseen()) run_early(mark_of(stream));
  return success;
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)

SHAPEFUZZ_EXPORT unsigned __cudaPushCallConfiguration(Extent grid, Extent block, size_t shared,
                                                      StreamHandle stream) {
  pushed.push_back({grid, block, shared, stream});
  return 0;
}

SHAPEFUZZ_EXPORT Error __cudaPopCallConfiguration(Extent* grid, Extent* block, size_t* shared,
                                                  StreamHandle* stream) {
  if (pushed.empty()) return api([] { return invalid_configuration; });
  const Configuration last = pushed.back();
  pushed.pop_back();
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(last.grid, last.block, last.shared_bytes, last.stream);
  return success;
}

SHAPEFUZZ_EXPORT Error cudaLaunchKernel(const void* kernel, Extent grid, Extent block,
                                        void** arguments, size_t shared, StreamHandle stream) {
  return launch_kernel(kernel, {grid, block, shared, stream}, arguments);
}
SHAPEFUZZ_EXPORT Error __cudaLaunchKernel(const void* kernel, Extent grid, Extent block,
                                          void** arguments, size_t shared, StreamHandle stream) {
  return launch_kernel(kernel, {grid, block, shared, stream}, arguments);
}
SHAPEFUZZ_EXPORT Error cudaLaunchCooperativeKernel(const void* kernel, Extent grid, Extent block,
                                                   void** arguments, size_t shared,
                                                   StreamHandle stream) {
  return launch_kernel(kernel, {grid, block, shared, stream}, arguments, true);
}
SHAPEFUZZ_EXPORT Error cudaLaunchKernelExC(const Configuration* configuration, const void* kernel,
                                           void** arguments) {
  return launch_kernel(kernel, *configuration, arguments);
}
SHAPEFUZZ_EXPORT Error cuLaunchKernel(const void* kernel, unsigned grid_x, unsigned grid_y,
                                      unsigned grid_z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, unsigned shared, StreamHandle stream,
                                      void** arguments, void** extra) {
  if (extra != nullptr) return lacks("cuLaunchKernel with its arguments in a buffer");
  return launch_kernel(
      kernel, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, stream}, arguments);
}

// A kernel's handles are all its function's address.
SHAPEFUZZ_EXPORT Error __cudaGetKernel(const void** handle, const void* kernel) {
  return give(handle, kernel);
}
SHAPEFUZZ_EXPORT Error cudaGetKernel(const void** handle, const void* kernel) {
  return give(handle, kernel);
}
SHAPEFUZZ_EXPORT Error cudaGetFuncBySymbol(const void** handle, const void* kernel) {
  return give(handle, kernel);
}

SHAPEFUZZ_EXPORT Error cudaFuncGetAttributes(FunctionAttributes* result, const void* key) {
  return api([&] {
    Kernel& kernel = kernel_for(key);
    const Program& program = program_of(kernel);
    const size_t dynamic =
        kernel.shared_allowance.value_or(limits::shared_bytes - program.shared_bytes);
    const uint64_t threads =
        program.most_threads != 0 ? program.most_threads : limits::threads_per_block;
    return give(result,
                {program.shared_bytes, 0, program.frame_bytes, static_cast<int>(threads), 32,
                 limits::capability, limits::capability, 0, static_cast<int>(dynamic), -1});
  });
}

SHAPEFUZZ_EXPORT Error cudaFuncSetAttribute(const void* key, int attribute, int value) {
  constexpr int most_dynamic_shared_bytes = 8;
  constexpr int carveout = 9;
  if (attribute == carveout) return success;
  if (attribute != most_dynamic_shared_bytes)
    return lacks(fmt::format("the function attribute {}", attribute));
  return api([&] {
    Kernel& kernel = kernel_for(key);
    if (value < 0 || value + size_t{program_of(kernel).shared_bytes} > limits::shared_bytes_opt_in)
      return invalid_value;
    kernel.shared_allowance = value;
    return success;
  });
}
SHAPEFUZZ_EXPORT Error cuFuncSetAttribute(const void* key, int attribute, int value) {
  return cudaFuncSetAttribute(key, attribute, value);
}
SHAPEFUZZ_EXPORT Error cudaFuncSetCacheConfig() { return success; }

SHAPEFUZZ_EXPORT Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* key,
                                                                     int threads, size_t shared) {
  return api([&] {
    if (threads < 1) return invalid_value;
    if (threads > static_cast<int>(limits::threads_per_block)) return give(blocks, 0);
    return give(blocks, static_cast<int>(limits::resident_blocks(
                            threads, shared + program_of(kernel_for(key)).shared_bytes)));
  });
}

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

SHAPEFUZZ_ALIAS(cudaLaunchKernel, _ptsz);
SHAPEFUZZ_ALIAS(__cudaLaunchKernel, _ptsz);
SHAPEFUZZ_ALIAS(cudaLaunchKernelExC, _ptsz);
SHAPEFUZZ_ALIAS(cudaLaunchCooperativeKernel, _ptsz);
SHAPEFUZZ_ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessor, WithFlags);

}  // namespace sf::simt
