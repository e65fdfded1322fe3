// The parts of the module `shapefuzz._core`. shapefuzz/_core.pyi says what each defines.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace sf::python {

namespace py = pybind11;

void define_errors(py::module_& module);
void define_arrays(py::module_& module);
void define_functions(py::module_& module);
void define_index_overflow(py::module_& module);
void define_compiled(py::module_& module);
void define_generators(py::module_& module);
void define_collate(py::module_& module);
void define_segmentation(py::module_& module);
void define_kinematics(py::module_& module);
void define_optimizer(py::module_& module);
void define_search(py::module_& module);

}  // namespace sf::python
