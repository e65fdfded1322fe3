# The other projects build with this one's tools and libraries, and never fetch.
set(options -G "${CMAKE_GENERATOR}" -DSHAPEFUZZ_FETCH=OFF)
foreach(variable IN ITEMS CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER
    CMAKE_CUDA_COMPILER CMAKE_LINKER_TYPE CMAKE_PREFIX_PATH CUDA_TOOLKIT_ROOT_DIR
    TORCH_CUDA_ARCH_LIST Torch_DIR)
  if(${variable})
    string(REPLACE ";" "$<SEMICOLON>" value "${${variable}}")
    list(APPEND options "-D${variable}=${value}")
  endif()
endforeach()

function(add_package_test name seconds)
  add_test(NAME package.${name} ${ARGN}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh" ${name} "${PROJECT_BINARY_DIR}" ${options})
  # `cmake --install` writes its manifest into the build folder.
  set_tests_properties(package.${name} PROPERTIES TIMEOUT ${seconds} RESOURCE_LOCK install)
endfunction()

# Packed libraries need a libstdc++ that only this project's own programs are given.
if(SHAPEFUZZ_DEPS)
  return()
endif()
foreach(name IN ITEMS AProjectOnTheInstalledPackageFindsItsFault TheKernelsNeedNoLibTorch
    AnotherLibTorchIsRefused AnOldLibTorchIsRefused ACompilerOlderThanLibTorchIsRefused
    MissingLibrariesAreNamedTogether TheProgramMovesWithItsCorpus
    NothingInternalIsInstalled)
  add_package_test(${name} 600)
endforeach()
set_tests_properties(package.AProjectOnTheInstalledPackageFindsItsFault PROPERTIES COST 30)
# It builds the harness again, so it runs only with `./run test -C slow -R package`.
add_package_test(AProjectOnFetchContentFindsItsFault 3600 CONFIGURATIONS slow)
