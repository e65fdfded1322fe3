# The linters. From version 22 on, clang-tidy skips system headers, and is several times faster.
name: shapefuzz-lint
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1
  - clang-22
  - shellcheck
  - actionlint
  - ruff=0.16
