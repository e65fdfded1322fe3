// A stand-in for libcuda.so.1, which like the real one serves only the process that started it.
#include <unistd.h>

namespace {

constexpr int not_initialized = 3;
pid_t owner = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int cuInit(unsigned /*flags*/) {
  if (owner == 0) owner = getpid();
  return owner == getpid() ? 0 : not_initialized;
}

extern "C" int cuDeviceGetCount(int* count) {
  *count = 1;
  return owner == getpid() ? 0 : not_initialized;
}
// NOLINTEND(readability-identifier-naming)
