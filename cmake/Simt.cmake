# CUDA files whose kernels run on the CPU under `--device simt`: docs/simt.md.

find_program(SHAPEFUZZ_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES bin)
shapefuzz_component(SHAPEFUZZ_SIMT "Run CUDA kernels on the CPU" "nvcc" SHAPEFUZZ_NVCC)

# shapefuzz_add_simt_library(NAME SOURCES file... [LINK library...])
# Makes the object library NAME, for the SIMT argument of shapefuzz_add_program. Does nothing without
# SHAPEFUZZ_SIMT.
function(shapefuzz_add_simt_library name)
  if(NOT SHAPEFUZZ_SIMT)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(${name} OBJECT)
  target_link_libraries(${name} PUBLIC shapefuzz_simt ${arg_LINK})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE -w)
  if(SHAPEFUZZ_LIBFUZZER)
    target_link_libraries(${name} PUBLIC shapefuzz_instrumented)
  endif()

  set(folders "$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>")
  set(flags -std=c++20 --expt-relaxed-constexpr --extended-lambda -lineinfo --no-compress
    -gencode arch=compute_86,code=compute_86 -ccbin "${CMAKE_CXX_COMPILER}" -w -DSHAPEFUZZ_SIMT
    "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
    "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM stem)
    string(MD5 hash "${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    # nvcc writes the host's part as C++ with the PTX inside. The project so needs no CUDA language,
    # and that part gets its sanitizers.
    set(host "${CMAKE_CURRENT_BINARY_DIR}/${name}-${stem}-${hash}.cpp")
    add_custom_command(OUTPUT "${host}" DEPENDS "${source}" DEPFILE "${host}.d"
      COMMAND "${SHAPEFUZZ_NVCC}" ${flags} -x cu --cuda "${source}" -o "${host}" -MD -MF "${host}.d"
      COMMENT "Compiling ${stem} to PTX" COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${name} PRIVATE "${host}")
  endforeach()
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
