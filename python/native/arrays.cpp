#include "python/native/arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include <shapefuzz/device.h>

#include "fuzz/engine/text.h"
#include "fuzz/tensor/tensor.h"

namespace sf::python {
namespace {

py::tuple tuple_of(const Shape& sizes) {
  py::tuple tuple(sizes.size());
  for (size_t axis = 0; axis < sizes.size(); ++axis) tuple[axis] = sizes[axis];
  return tuple;
}

Array copied(int dtype, Shape shape, uintptr_t address) {
  Array array(static_cast<DType>(dtype), std::move(shape));
  const auto size = static_cast<size_t>(array.numel() * size_of(array.dtype()));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how torch gives a tensor's memory.
  if (size > 0) std::memcpy(array.data(), reinterpret_cast<const void*>(address), size);
  return array;
}

}  // namespace

py::object to_python(const Array& array) { return array.defined() ? py::cast(array) : py::none(); }

py::list to_python(const std::vector<Array>& arrays) {
  py::list list;
  for (const Array& array : arrays) list.append(to_python(array));
  return list;
}

Array array_of(const py::handle& array) { return array.is_none() ? Array() : array.cast<Array>(); }

std::vector<Array> arrays_of(const py::handle& arrays) {
  std::vector<Array> all;
  for (const py::handle array : arrays) all.push_back(array_of(array));
  return all;
}

DType dtype_of(const py::handle& name) {
  if (const auto dtype = tensor::dtype_named(std::string(py::str(name)))) return *dtype;
  return static_cast<DType>(position_of("dtype", name, tensor::dtype_names()));
}

std::vector<DType> dtypes_of(const py::handle& names) {
  std::vector<DType> dtypes;
  for (const py::handle name : names) dtypes.push_back(dtype_of(name));
  if (dtypes.empty()) throw py::value_error("dtypes needs an entry");
  return dtypes;
}

size_t position_of(std::string_view keyword, const py::handle& name,
                   const std::vector<std::string>& names) {
  const std::string text = py::str(name);
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) {
    throw py::value_error(
        fmt::format("{}: there is no \"{}\"; {}", keyword, text, engine::suggest(text, names)));
  }
  return found - names.begin();
}

void define_arrays(py::module_& module) {
  py::class_<Array>(module, "Array", py::buffer_protocol())
      .def(py::init(&copied))
      .def_buffer([](const Array& array) {
        const Array whole = array.storage();
        return py::buffer_info(reinterpret_cast<uint8_t*>(whole.data()),
                               whole.numel() * size_of(whole.dtype()));
      })
      .def("as_strided", &Array::as_strided)
      .def("view", [](const Array& array) {
        const Array whole = array.storage();
        return py::make_tuple(static_cast<int>(array.dtype()), tuple_of(array.shape()),
                              tuple_of(array.strides()), array.offset(), whole.numel());
      });
  module.def("device_name", [] { return device_name(); });
}

}  // namespace sf::python
