# The contracts, and the harness as users link it.
#   shapefuzz_properties  the contracts on arrays; needs no LibTorch
#   shapefuzz_bindings    the same for functions of at::Tensor: shapefuzz/contracts.h

# A domain is a folder of the same name in properties/ and targets/, and needs no line here.
file(GLOB_RECURSE property_sources CONFIGURE_DEPENDS properties/*.cpp)
shapefuzz_add_library(shapefuzz_properties SOURCES ${property_sources}
  LINK shapefuzz_core Eigen3::Eigen PRECOMPILE TRUSTED)

set(tensor_parts "")
set(tensor_library "")
if(SHAPEFUZZ_TORCH)
  file(GLOB binding_sources CONFIGURE_DEPENDS targets/*/bind*.cpp)
  shapefuzz_add_library(shapefuzz_bindings SOURCES ${binding_sources}
    LINK shapefuzz_aten PRECOMPILE TORCH TRUSTED)
  set(tensor_parts shapefuzz_aten shapefuzz_bindings)
  set(tensor_library torch)
endif()
shapefuzz_add_public_library(shapefuzz_harness AS shapefuzz FILE shapefuzz
  PARTS shapefuzz_core shapefuzz_cli shapefuzz_properties ${tensor_parts}
  PUBLIC ${tensor_library} PRIVATE fmt::fmt ${CMAKE_DL_LIBS} pthread rt)

# The `main` of shapefuzz_add_test's programs, and that of their sanitizer builds.
function(shapefuzz_add_main name)
  add_library(shapefuzz_${name}_object OBJECT fuzz/cli/main.cpp)
  target_link_libraries(shapefuzz_${name}_object PRIVATE shapefuzz_core ${tensor_library})
  target_compile_definitions(shapefuzz_${name}_object PRIVATE
    SHAPEFUZZ_LINKED_CORPUS $<$<BOOL:${SHAPEFUZZ_TORCH}>:SHAPEFUZZ_WITH_ATEN>)
  shapefuzz_add_public_library(shapefuzz_${name} AS ${name} FILE shapefuzz_${name}
    PARTS shapefuzz_${name}_object ${ARGN} PUBLIC shapefuzz_harness)
endfunction()
shapefuzz_add_main(main)
if(SHAPEFUZZ_LIBFUZZER)
  shapefuzz_add_main(fuzz_main shapefuzz_libfuzzer)
  target_compile_definitions(shapefuzz_fuzz_main_object PRIVATE SHAPEFUZZ_WITH_LIBFUZZER)
endif()

if(SHAPEFUZZ_RAPIDCHECK)
  shapefuzz_add_public_library(shapefuzz_public_rapidcheck AS rapidcheck FILE shapefuzz_rapidcheck
    PARTS shapefuzz_rapidcheck PUBLIC shapefuzz_harness rapidcheck)
endif()
