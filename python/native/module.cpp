#include <shapefuzz/property.h>

#include "python/native/parts.h"

PYBIND11_MODULE(_core, module) {
  using namespace sf::python;
  py::class_<sf::Contract>(module, "Contract")
      .def(py::init())
      .def("only", &sf::Contract::only)
      .def("with_property",
           [](sf::Contract contract, const std::string& name, const sf::Contract& single,
              int64_t cost) {
             sf::Property& added = contract.properties.emplace_back(single.properties.at(0));
             added.id = name;
             added.cost = cost;
             return contract;
           })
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
  define_compiled(module);
  define_generators(module);
  define_collate(module);
  define_segmentation(module);
  define_kinematics(module);
  define_optimizer(module);
  define_search(module);
}
