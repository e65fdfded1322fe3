# shapefuzz_add_public_library(NAME AS public_name FILE file_name PARTS library...
#                              [PUBLIC library...] [PRIVATE library...])
# Makes what users link as shapefuzz::public_name: one archive of the objects of PARTS. It passes on
# the public headers, and none of this project's flags or inner folders.
function(shapefuzz_add_public_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "AS;FILE" "PARTS;PUBLIC;PRIVATE")
  add_library(${name} STATIC)
  add_library(shapefuzz::${arg_AS} ALIAS ${name})
  set_target_properties(${name} PROPERTIES
    EXPORT_NAME ${arg_AS} OUTPUT_NAME ${arg_FILE} LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  foreach(library IN LISTS arg_PRIVATE)
    get_property(fetched GLOBAL PROPERTY shapefuzz_fetched_${library})
    if(fetched)
      # It is installed nowhere, so it comes along.
      list(APPEND arg_PARTS ${fetched})
    else()
      target_link_libraries(${name} PRIVATE ${library})
    endif()
  endforeach()
  foreach(part IN LISTS arg_PARTS)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${part}>)
  endforeach()
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC})
  target_compile_features(${name} PUBLIC cxx_std_20)
  foreach(folder IN ITEMS fuzz properties targets)
    target_include_directories(${name} PUBLIC
      "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}/include>")
  endforeach()
endfunction()
