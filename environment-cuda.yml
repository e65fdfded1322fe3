# What `./run --cuda` uses in place of environment.yml. docs/building.md explains the pins.
name: shapefuzz-cuda
channels:
  - conda-forge
dependencies:
  - libtorch=2.10.0=cuda130_mkl*
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - clangxx=20.1.8
  - compiler-rt=20.1.8
  - llvm-tools=20.1.8
  - lld=20.1.8
  - gxx_linux-64=14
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
