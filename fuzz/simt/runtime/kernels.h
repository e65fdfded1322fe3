// The kernels and variables that programs register as they load.
#pragma once

#include <span>

#include "fuzz/simt/machine/module.h"
#include "fuzz/simt/runtime/streams.h"

namespace sf::simt {

/// What nvcc makes of one source file, or a text of PTX.
struct Binary {
  /// Several if it was linked from relocatable code. They are read when a kernel first needs them.
  std::vector<const void*> images;
  std::vector<std::unique_ptr<Module>> modules;
};

struct Kernel {
  Binary* binary;
  /// The program's own text.
  const char* symbol;
  const Program* program = nullptr;
  std::optional<size_t> shared_allowance;
};

/// The newest PTX in a fat binary that this device can run, if it is there as plain text.
std::string_view ptx_in(const void* image);

/// `key` is the host's function, or the Kernel itself.
Kernel& add_kernel(const void* key, Binary& binary, const char* symbol);
/// These throw Fault.
Kernel& kernel_for(const void* key);
const Program& program_of(Kernel& kernel);
/// By the address of the host's copy. Null if there is none.
Buffer* variable_for(const void* key);

std::vector<const Program*> readable_kernels();

/// Takes `launch.program` from the kernel, checks the launch and queues it.
Error submit(Kernel& kernel, Launch launch, StreamHandle stream, bool is_cooperative);

}  // namespace sf::simt
