#include <shapefuzz/property.h>

#include "python/native/parts.h"

PYBIND11_MODULE(_core, module) {
  using namespace sf::python;
  py::class_<sf::Contract>(module, "Contract")
      .def("only", &sf::Contract::only)
      .def("outline", [](const sf::Contract& contract) {
        py::list outline;
        for (const sf::Property& property : contract.properties) {
          outline.append(py::make_tuple(property.id, property.cost, property.needs_device));
        }
        return outline;
      });
  define_errors(module);
  define_arrays(module);
  define_functions(module);
  define_index_overflow(module);
  define_generators(module);
  define_collate(module);
  define_segmentation(module);
  define_kinematics(module);
  define_optimizer(module);
  define_search(module);
}
