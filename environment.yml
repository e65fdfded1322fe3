# Everything that ./run needs to build and test. docs/building.md explains the pins.
name: shapefuzz
channels:
  - conda-forge
dependencies:
  - libtorch=2.14.1=cpu*
  - clangxx=20.1.8
  - compiler-rt=20.1.8
  - llvm-tools=20.1.8
  - lld=20.1.8
  - gxx_impl_linux-64=14
  - libgcc-devel_linux-64=14
  - libstdcxx-devel_linux-64=14
  - cmake
  - ninja
  - ccache
  - rapidcheck
  - benchmark
  - gtest
  - cli11
  - nlohmann_json
  - fmt
  - eigen
  - libhwy
  - pugixml
  - python=3.13
  - pybind11
  - cuda-version=13.0
  - cuda-cudart-dev
  - cuda-nvcc-impl
