# What `cmake --install` puts down: docs/installing.md.
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/shapefuzz")

# One file for each, so that the package loads only those whose dependencies the user has.
set(components "")
foreach(library IN ITEMS harness main fuzz_main public_rapidcheck kernels fused)
  if(NOT TARGET shapefuzz_${library})
    continue()
  endif()
  get_target_property(component shapefuzz_${library} EXPORT_NAME)
  list(APPEND components ${component})
  install(TARGETS shapefuzz_${library} EXPORT ${component}
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT ${component} NAMESPACE shapefuzz:: FILE target_${component}.cmake
    DESTINATION "${package_folder}")
endforeach()
install(DIRECTORY fuzz/include/ properties/include/ targets/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

foreach(program IN ITEMS shapefuzz shapefuzz-fuzz shapefuzz-simt)
  if(TARGET ${program})
    # LibTorch is seldom where the loader looks.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()
if(TARGET shapefuzz)
  install(DIRECTORY corpus DESTINATION "${CMAKE_INSTALL_DATADIR}/shapefuzz")
endif()

# A fetched library is inside ours. One that was found must be found again.
foreach(package IN ITEMS fmt hwy)
  set(${package}_folder "")
  if(NOT TARGET shapefuzz_fetched_${package})
    set(${package}_folder "${${package}_DIR}")
  endif()
endforeach()
set(torch_has_cuda OFF)
if(TARGET torch_cuda)
  set(torch_has_cuda ON)
endif()
configure_file(cmake/shapefuzzConfig.cmake.in package/shapefuzzConfig.cmake @ONLY)
write_basic_package_version_file(package/shapefuzzConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/AddTest.cmake cmake/LibTorch.cmake cmake/Sanitizers.cmake
  "${PROJECT_BINARY_DIR}/package/shapefuzzConfig.cmake"
  "${PROJECT_BINARY_DIR}/package/shapefuzzConfigVersion.cmake"
  DESTINATION "${package_folder}")
