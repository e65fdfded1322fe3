# What `./run wheel` builds with. The sysroot is the oldest glibc that the wheels run on.
name: shapefuzz-wheel
channels:
  - conda-forge
dependencies:
  - sysroot_linux-64=2.28
  - clangxx=20.1.8
  - lld=20.1.8
  - libgcc-devel_linux-64=14
  - libstdcxx-devel_linux-64=14
  - gxx_impl_linux-64=14
  - cmake
  - ninja
  - ccache
  - auditwheel
  - patchelf
  - python=3.13
