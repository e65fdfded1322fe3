// Generators written in Python.
#include <fmt/format.h>

#include <memory>

#include <shapefuzz/large.h>
#include <shapefuzz/property.h>

#include "fuzz/checks/checks.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/tensor/tensor.h"
#include "python/native/arrays.h"

namespace sf::python {
namespace {

Array draw_array(Draws& draws, const std::string& name, const py::handle& dtype, const Shape& shape,
                 const std::optional<Number>& lo, const std::optional<Number>& hi, bool special,
                 bool is_contiguous) {
  Source& source = draws.get();
  const Layout layout =
      is_contiguous ? Layout{} : source.layout(name + ".layout", std::ssize(shape));
  const detail::Operand operand =
      tensor::draw_operand(source, name, dtype_of(dtype), shape,
                           special ? Values::any() : Values{.lo = lo, .hi = hi}, layout);
  if (draws.values) draws.values->push_back(checks::cloned({{.operands = {operand}}})[0]);
  return operand.array;
}

double draw_real(Draws& draws, const std::string& name, double lo, double hi) {
  const double value = draws.get().real(name, lo, hi);
  if (draws.values) {
    draws.values->push_back(
        {.kind = detail::ArgumentKind::real, .real = value, .real_lo = lo, .real_hi = hi});
  }
  return value;
}

class PythonTrial final : public detail::Trial {
 public:
  PythonTrial(const py::object& generate, Source& source) {
    const auto draws = std::make_shared<Draws>(Draws{&source});
    const std::unique_ptr<Draws, void (*)(Draws*)> scope(
        draws.get(), [](Draws* ended) { ended->source = nullptr; });
    source.reach_bounds();
    trial_ = call(generate, draws);
  }

  void run() const override { call(trial_.attr("run")); }

  void show(Description& description) const override {
    for (const py::handle row : call(trial_.attr("rows"))) {
      const auto [name, value, requires_grad, in_digest] =
          row.cast<std::tuple<std::string, py::object, bool, bool>>();
      if (!in_digest) {
        description.remark(name, value.cast<std::string>());
      } else if (py::isinstance<py::str>(value)) {
        description.text(name, value.cast<std::string>());
      } else if (py::isinstance<py::tuple>(value)) {
        description.complex_array(name, array_of(value.cast<py::tuple>()[0]), {}, requires_grad);
      } else if (py::isinstance<py::bool_>(value)) {
        description.scalar(name, value.cast<bool>());
      } else if (py::isinstance<py::int_>(value)) {
        description.scalar(name, value.cast<int64_t>());
      } else if (py::isinstance<py::float_>(value)) {
        description.scalar(name, value.cast<double>());
      } else {
        description.array(name, array_of(value), {}, requires_grad);
      }
    }
  }

 private:
  py::object trial_;
};

/// The name of a tensor in a generator's value, its array, and whether it is complex and has a
/// gradient.
using Leaf = std::tuple<std::string, Array, bool, bool>;

void check_leaves(const std::vector<Leaf>& leaves, const engine::Dims& dims,
                  const py::object& execute, const std::vector<Check>& checks) {
  std::vector<std::string> names;
  signature::Input input{.dims = dims};
  for (const auto& [name, array, is_complex, requires_grad] : leaves) {
    names.push_back(name);
    input.arguments.push_back(
        {.operands = {detail::operand_of(array)}, .requires_grad = requires_grad});
    input.arguments.back().operands[0].is_complex = is_complex;
  }
  checks::Checklist::run_those_that_fit(checks::signature_of(names, input), input,
                                        function_of(execute), checks);
}

/// `execute` gets the positions of the samples to keep along `dim`, and then the drawn values.
void check_samples(const Draws& draws, const std::string& dim, const std::array<int64_t, 3>& sizes,
                   const py::object& execute, const Check& check) {
  const auto [size, lo, hi] = sizes;
  const signature::Signature signature =
      signature::parse(fmt::format("samples_of_{0}: list[int, {0}]; {0} in {1}..{2}", dim, lo, hi));
  signature::Input input{.arguments = {{.kind = detail::ArgumentKind::list,
                                        .integer = size,
                                        .element = detail::ArgumentKind::integer}},
                         .dims = {{dim, size}}};
  for (int64_t sample = 0; sample < size; ++sample)
    input.arguments[0].operands.push_back(
        detail::operand_of(Array::from_integers(i64, {}, std::span(&sample, 1))));
  std::ranges::copy(draws.values.value(), std::back_inserter(input.arguments));
  checks::Checklist::run_those_that_fit(signature, input, function_of(execute),
                                        std::span(&check, 1));
}

using Name = const std::string&;

int64_t draw_dim(Source& source, Name name, int64_t lo, int64_t hi, bool or_more) {
  return or_more ? dim_or_more(source, name, lo, hi) : source.dim(name, lo, hi);
}

/// The callback draws from the same Draws.
auto nested(const py::object& draw) {
  return [&](Source&) { return call(draw); };
}

/// A method of Source as one of Draws.
template <class Result, class... Parameters>
auto drawing(Result (Source::*draw)(Parameters...)) {
  return [draw](const Draws& draws, Parameters... given) { return (draws.get().*draw)(given...); };
}

}  // namespace

void define_generators(py::module_& module) {
  const auto between = py::overload_cast<std::string_view, int64_t, int64_t>;
  module.attr("DEFAULT_MAX_SIZE") = engine::default_max_size;
  py::class_<Draws, std::shared_ptr<Draws>>(module, "Draws")
      .def("keep_values", [](Draws& draws) { draws.values.emplace(); })
      .def("dim", [](const Draws& draws, Name name, int64_t lo, int64_t hi,
                     bool or_more) { return draw_dim(draws.get(), name, lo, hi, or_more); })
      .def("integer", drawing(between(&Source::integer)))
      .def("real", &draw_real)
      .def("flag", drawing(&Source::flag))
      .def("choice",
           [](const Draws& draws, Name name, const std::vector<std::string>& labels) {
             return draws.get().choice(name,
                                       std::vector<std::string_view>(labels.begin(), labels.end()));
           })
      .def("earlier", drawing(&Source::earlier))
      .def("index", drawing(&Source::index))
      .def("permutation", drawing(&Source::permutation))
      .def("shape",
           [](const Draws& draws, Name name, int64_t min_rank, int64_t max_rank, int64_t lo,
              int64_t hi, bool or_more) {
             return draws.get().axes(name, min_rank, max_rank, [&](Source& axis) {
               return draw_dim(axis, "", lo, hi, or_more);
             });
           })
      .def("group", [](const Draws& draws, Name name,
                       const py::object& draw) { return draws.get().group(name, nested(draw)); })
      .def("option", [](const Draws& draws, Name name,
                        const py::object& draw) { return draws.get().option(name, nested(draw)); })
      .def("list",
           [](const Draws& draws, Name name, int64_t lo, int64_t hi, const py::object& draw) {
             return draws.get().list(name, lo, hi, nested(draw));
           })
      .def("array", &draw_array)
      .def("note", drawing(&Source::note));
  module.def("generated", [](const py::object& generate, const std::vector<Check>& checks) {
    return Contract{{{.generate =
                          [generate](Source& source) {
                            return std::make_unique<PythonTrial>(generate, source);
                          },
                      .needs_device = checks::all_need_a_device(checks)}}};
  });
  module.def("check_leaves", &check_leaves);
  module.def("check_samples", &check_samples);
  module.def("note_unchecked", &runner::note_unchecked);
}

}  // namespace sf::python
