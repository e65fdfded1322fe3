"""A module for each package of packages.py, with its `SUBJECTS`.

Where a package has a fault within its documented inputs, one subject keeps those inputs. A second
avoids the fault, so that the kernel's results are compared too.
"""
