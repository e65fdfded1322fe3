// Calls that simt lacks. They are defined, so that a report names them: the real ones would only
// find no driver, which the program would take for a fault of its own.
#include "fuzz/simt/runtime/api.h"

#define SHAPEFUZZ_MISSING(name, what) \
  SHAPEFUZZ_EXPORT Error name() { return lacks(what ", here " #name); }

namespace sf::simt {

// NOLINTBEGIN(readability-identifier-naming)
SHAPEFUZZ_MISSING(cudaStreamBeginCapture, "CUDA graphs")
SHAPEFUZZ_MISSING(cudaStreamBeginCapture_ptsz, "CUDA graphs")
SHAPEFUZZ_MISSING(cudaGraphCreate, "CUDA graphs")
SHAPEFUZZ_MISSING(cudaCreateTextureObject, "textures")
SHAPEFUZZ_MISSING(cudaCreateSurfaceObject, "surfaces")
SHAPEFUZZ_MISSING(cudaMallocArray, "textures")
SHAPEFUZZ_MISSING(cudaMalloc3DArray, "textures")
SHAPEFUZZ_MISSING(cudaMalloc3D, "memory in three dimensions")
SHAPEFUZZ_MISSING(cudaMemcpy3D, "memory in three dimensions")
SHAPEFUZZ_MISSING(cudaMemcpy3DAsync, "memory in three dimensions")
SHAPEFUZZ_MISSING(cudaIpcGetMemHandle, "sharing between processes")
SHAPEFUZZ_MISSING(cudaIpcGetEventHandle, "sharing between processes")
SHAPEFUZZ_MISSING(cudaDeviceEnablePeerAccess, "a second device")
SHAPEFUZZ_MISSING(cudaMemcpyPeer, "a second device")
SHAPEFUZZ_MISSING(cudaMemcpyPeerAsync, "a second device")
SHAPEFUZZ_MISSING(cudaDeviceGetLimit, "the device's heap and stack limits")
SHAPEFUZZ_MISSING(cuModuleLoad, "a way to run a module from a file")
SHAPEFUZZ_MISSING(cuLinkCreate_v2, "the driver's linker")
SHAPEFUZZ_MISSING(cuTensorMapEncodeTiled, "TMA")
SHAPEFUZZ_MISSING(cublasCreate_v2, "cuBLAS")
SHAPEFUZZ_MISSING(cublasLtCreate, "cuBLAS")
SHAPEFUZZ_MISSING(cudnnCreate, "cuDNN")
SHAPEFUZZ_MISSING(cusparseCreate, "cuSPARSE")
SHAPEFUZZ_MISSING(cusolverDnCreate, "cuSOLVER")
SHAPEFUZZ_MISSING(cufftCreate, "cuFFT")
SHAPEFUZZ_MISSING(cufftPlan1d, "cuFFT")
SHAPEFUZZ_MISSING(cufftPlanMany, "cuFFT")
SHAPEFUZZ_MISSING(curandCreateGenerator, "cuRAND's host API")

/// The real runtime starts with this: one that is linked statically, or the shared one for a call
/// that simt does not define.
SHAPEFUZZ_EXPORT Error cuGetProcAddress_v2() {
  return lacks(
      "a call that reached NVIDIA's own runtime. A program must link that with `-cudart shared`, "
      "or in CMake "
      "with CUDA_RUNTIME_LIBRARY set to Shared");
}
// NOLINTEND(readability-identifier-naming)

}  // namespace sf::simt
