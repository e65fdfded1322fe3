# The CPU part of pip's torch. The wheel's own CMake files stop on a machine with no CUDA Toolkit.
get_filename_component(TORCH_INSTALL_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../../lib" REALPATH)
cmake_path(GET TORCH_INSTALL_PREFIX PARENT_PATH TORCH_INSTALL_PREFIX)
set(TORCH_INCLUDE_DIRS
  "${TORCH_INSTALL_PREFIX}/include" "${TORCH_INSTALL_PREFIX}/include/torch/csrc/api/include")
set(TORCH_LIBRARIES torch)
if(TARGET torch)
  return()
endif()

foreach(torch_part IN ITEMS c10 torch_cpu)
  add_library(${torch_part} SHARED IMPORTED)
  set_target_properties(${torch_part} PROPERTIES
    IMPORTED_LOCATION "${TORCH_INSTALL_PREFIX}/lib/lib${torch_part}.so"
    INTERFACE_INCLUDE_DIRECTORIES "${TORCH_INCLUDE_DIRS}")
endforeach()
add_library(torch INTERFACE IMPORTED)
target_link_libraries(torch INTERFACE torch_cpu c10)
