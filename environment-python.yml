# What `./run python` has beside the package. Python's version is that of environment.yml.
# The three libraries are at the versions of docs/findings.md.
name: shapefuzz-python
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pytorch=2.14.1=cpu*
  - numpy
  - cloudpickle
  - tqdm
  - pytest
  - pytest-xdist
  - hypothesis=6.170
  - torchmetrics=1.9.0
  - monai=1.5.2
  - kornia=0.7.1
  - mypy
  - types-tqdm
