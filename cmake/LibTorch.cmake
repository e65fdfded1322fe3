# Finds LibTorch, unless the user's project has. Installed with the package.
macro(shapefuzz_find_torch)
  if(NOT TARGET torch OR NOT Torch_VERSION)
    # It warns on every run about optional static libraries that its shared build does not need.
    set(shapefuzz_log_level "${CMAKE_MESSAGE_LOG_LEVEL}")
    set(CMAKE_MESSAGE_LOG_LEVEL ERROR)
    find_package(Torch QUIET CONFIG)
    set(CMAKE_MESSAGE_LOG_LEVEL "${shapefuzz_log_level}")
  endif()
  if(TARGET torch AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang"
     AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 18 AND Torch_VERSION VERSION_LESS 2.14)
    # From version 18 on, clang names const_data_ptr<T>() otherwise than the g++ that built LibTorch.
    set_property(TARGET torch APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
      $<$<COMPILE_LANGUAGE:CXX>:-fclang-abi-compat=17>
      $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fclang-abi-compat=17>)
  endif()
  if(TARGET torch_cuda)
    # pip's torch loads its own NCCL, but ld looks first in the toolkit, which may hold an older one.
    set_property(TARGET torch APPEND PROPERTY INTERFACE_LINK_OPTIONS
      $<HOST_LINK:LINKER:--allow-shlib-undefined>)
  endif()
endmacro()

string(CONCAT shapefuzz_torch_advice
  "Pass -DCMAKE_PREFIX_PATH=/path/to/libtorch. For the torch that Python has, that path is what\n"
  "  python3 -c 'import torch; print(torch.utils.cmake_prefix_path)'\nprints.")
