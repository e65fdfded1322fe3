# The fused kernels.
#   shapefuzz_kernels  targets/kernel and targets/*/kernel; needs neither LibTorch nor the harness
#   shapefuzz_fused    the same as functions of at::Tensor

file(GLOB host_sources CONFIGURE_DEPENDS targets/kernel/*.cpp targets/*/kernel/*.cpp)
file(GLOB cuda_sources CONFIGURE_DEPENDS targets/kernel/*.cu targets/*/kernel/*.cu)
file(GLOB_RECURSE cuda_refusals CONFIGURE_DEPENDS targets/without_cuda.cpp)
file(GLOB tensor_sources CONFIGURE_DEPENDS targets/fused/tensors.cpp targets/*/fused.cpp)
list(FILTER host_sources EXCLUDE REGEX "/without_cuda\\.cpp$")

# One instruction set for each width. Highway's others would only add to the build.
add_library(shapefuzz_simd INTERFACE)
target_link_libraries(shapefuzz_simd INTERFACE hwy::hwy)
target_compile_definitions(shapefuzz_simd INTERFACE
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR)")
shapefuzz_add_library(shapefuzz_host_kernels SOURCES ${host_sources}
  LINK shapefuzz_simd OpenMP::OpenMP_CXX)

add_library(shapefuzz_cuda_refusals OBJECT ${cuda_refusals})
target_link_libraries(shapefuzz_cuda_refusals PRIVATE shapefuzz_options)
set(device_kernels shapefuzz_cuda_refusals)
if(SHAPEFUZZ_CUDA)
  add_library(shapefuzz_cuda_kernels OBJECT ${cuda_sources})
  target_include_directories(shapefuzz_cuda_kernels PRIVATE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/targets/include")
  target_compile_options(shapefuzz_cuda_kernels PRIVATE --expt-relaxed-constexpr -lineinfo
    # nvcc hands designated initialisers to the host compiler in GNU's old form.
    $<$<CXX_COMPILER_ID:Clang>:-Xcompiler=-Wno-gnu-designator>)
  target_link_libraries(shapefuzz_cuda_kernels PUBLIC CUDA::cudart)
  set_target_properties(shapefuzz_cuda_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(device_kernels shapefuzz_cuda_kernels)
endif()

# By path, since a user's compiler may have another OpenMP runtime than the one that built this.
set(kernel_libraries hwy::hwy ${OpenMP_CXX_LIBRARIES})
shapefuzz_add_public_library(shapefuzz_kernels AS kernels FILE shapefuzz_kernels
  PARTS shapefuzz_host_kernels ${device_kernels} PRIVATE ${kernel_libraries})
if(SHAPEFUZZ_CUDA)
  target_link_libraries(shapefuzz_kernels PUBLIC CUDA::cudart)
endif()
if(NOT SHAPEFUZZ_TORCH)
  return()
endif()

# Without CUDA in LibTorch no tensor can reach a CUDA kernel, so nobody waits for nvcc.
if(NOT TARGET torch_cuda)
  set(device_kernels shapefuzz_cuda_refusals)
endif()
add_library(shapefuzz_tensor_options INTERFACE)
target_link_libraries(shapefuzz_tensor_options INTERFACE torch)
if(TARGET torch_cuda)
  target_compile_definitions(shapefuzz_tensor_options INTERFACE SHAPEFUZZ_TORCH_HAS_CUDA)
endif()
shapefuzz_add_library(shapefuzz_tensor_kernels SOURCES ${tensor_sources}
  LINK shapefuzz_tensor_options PRECOMPILE TORCH)

shapefuzz_add_public_library(shapefuzz_fused AS fused FILE shapefuzz_fused
  PARTS shapefuzz_tensor_kernels shapefuzz_host_kernels ${device_kernels}
  PUBLIC torch PRIVATE ${kernel_libraries})
if(device_kernels STREQUAL "shapefuzz_cuda_kernels")
  target_link_libraries(shapefuzz_fused PUBLIC CUDA::cudart)
endif()
