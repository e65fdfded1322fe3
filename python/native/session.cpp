#include "python/native/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fuzz/checks/gradients.h"
#include "fuzz/engine/drawer.h"
#include "fuzz/property/unchecked.h"
#include "python/native/arrays.h"
#include "python/native/errors.h"

namespace sf::python {
namespace {

using checks::OperandPlace;
using detail::Returned;
using signature::Input;

/// Those that Python sees as tensors.
std::vector<OperandPlace> tensors_in(const signature::Signature& signature, const Input& input) {
  std::vector<OperandPlace> places = checks::places_in(input.arguments);
  std::erase_if(places, [&](OperandPlace place) {
    return !signature.parameters[place.argument].holds_tensors();
  });
  return places;
}

/// Whether other inputs of the signature have another size there.
std::vector<bool> free_axes(const signature::Signature& signature,
                            const signature::TensorType& type, const Input& input) {
  const auto varies = [&](const std::string& name) {
    const auto found = signature.variable(name);
    return !found || signature.variables[*found].range.lo < signature.variables[*found].range.hi;
  };
  std::vector<bool> axes;
  for (const signature::Axis& axis : type.axes) {
    const bool is_free = !axis.size || (!is_broadcast(axis, input.dims) &&
                                        std::ranges::any_of(axis.size->expression.names(), varies));
    axes.insert(axes.end(), axis.size ? 1 : input.leading.size(), is_free);
  }
  return axes;
}

/// By its value, what the signature calls each size and number of the input.
std::map<int64_t, std::string> texts_of_sizes(const signature::Signature& signature,
                                              const Input& input) {
  std::map<int64_t, std::string> texts;
  for (const signature::Variable& variable : signature.variables) {
    const auto value = engine::find_dim(input.dims, variable.name);
    if (value && variable.range.lo < variable.range.hi) texts.emplace(*value, variable.name);
  }
  for (const signature::Parameter& parameter : signature.parameters) {
    for (const signature::Axis& axis : parameter.type.axes) {
      if (const auto value = axis.size ? axis.size->expression.evaluate(input.dims) : std::nullopt)
        texts.emplace(*value, "(" + axis.size->expression.text() + ")");
    }
  }
  return texts;
}

bool has_changed(const Array& before, const Array& after) {
  return !std::ranges::equal(before.reals(), after.reals(), [](double one, double other) {
    return checks::distance(one, other, f64) == 0;
  });
}

/// The compiler's errors go on with advice, and with whole graphs.
std::string summary_of(const runner::Thrown& thrown) {
  constexpr size_t most = 400;
  return fmt::format("{}: {}", thrown.type,
                     thrown.message.substr(0, std::min(most, thrown.message.find("\n\n"))));
}

}  // namespace

Session::Session(const py::object& start, const signature::Signature& signature)
    : session_(call(start)),
      signature_(signature),
      eager_(function_of(session_.attr("eager"))),
      compiled_(function_of(session_.attr("compiled"))) {}

Session::~Session() {
  // Without an exception of C++, which a destructor could not pass on.
  if (!py::reinterpret_steal<py::object>(PyObject_CallMethod(session_.ptr(), "close", nullptr)))
    PyErr_WriteUnraisable(session_.ptr());
}

std::string Session::why_unchecked() const {
  return session_.attr("why_unchecked")().cast<std::string>();
}

void Session::begin_call(const Input& input) {
  std::vector<std::vector<bool>> axes;
  for (const OperandPlace place : tensors_in(signature_, input))
    axes.push_back(free_axes(signature_, signature_.parameters[place.argument].type, input));
  call(session_.attr("begin_call"), axes);
}

std::optional<bool> Session::compiles_for(const Input& input) {
  begin_call(input);
  if (!checks::try_call(eager_, input.arguments) || !checks::try_call(compiled_, input.arguments))
    return std::nullopt;
  return session_.attr("has_just_compiled").cast<bool>();
}

void Session::trace(const Input& input) {
  begin_call(input);
  std::optional<checks::Backward> backward;
  if (session_.attr("runs_backward").cast<bool>()) backward.emplace();
  call(session_.attr("begin_trace"), texts_of_sizes(signature_, input));
  // Other strides would be symbols of their own.
  checks::try_call(compiled_, checks::contiguous(input.arguments), backward);
}

// The arguments and the buffers, as the call left them, follow its own outputs.
std::optional<std::string> Session::wrong_output(const checks::Subject& subject,
                                                 const Returned& got, const Returned& want,
                                                 checks::Evidence& evidence) const {
  if (got.structure.text != want.structure.text || got.outputs.size() != want.outputs.size())
    return fmt::format("got {:.200}, want {:.200}", got.structure.text, want.structure.text);
  const std::vector<OperandPlace> places = tensors_in(signature_, subject.input());
  std::vector<std::string> written;
  written.reserve(places.size());
  for (const OperandPlace place : places) written.push_back(subject.name_at(place));
  for (const py::handle name : session_.attr("buffers")()) written.push_back(py::str(name));
  const size_t own = want.outputs.size() - std::min(written.size(), want.outputs.size());
  for (size_t index = 0; index < want.outputs.size(); ++index) {
    const Array& mine = got.outputs[index];
    const Array& wanted = want.outputs[index];
    // A buffer that neither side has changed is one array.
    if (index >= own && mine.numel() > 0 && mine.data() == wanted.data()) continue;
    // That neither side touched an argument says nothing of the function.
    checks::Evidence unused;
    const bool is_result =
        index < own || (index - own < places.size() &&
                        has_changed(places[index - own].in(subject.arguments()), wanted));
    std::optional<std::string> wrong =
        difference({subject.arguments(), mine, wanted, checks::output_of(compiled_, index),
                    checks::output_of(eager_, index), subject.rules},
                   is_result ? evidence : unused);
    if (!wrong && mine.dtype() != wanted.dtype())
      wrong = fmt::format("got dtype {}, want {}", name_of(mine.dtype()), name_of(wanted.dtype()));
    if (!wrong) continue;
    if (index >= own) return fmt::format("{} after the call: {}", written[index - own], *wrong);
    return own == 1 ? *wrong : fmt::format("output {}: {}", index, *wrong);
  }
  return std::nullopt;
}

bool Session::is_repeatable(const checks::Subject& subject, const Returned& want) const {
  const std::optional<Returned> again = checks::try_call(eager_, subject.arguments());
  checks::Evidence unused;
  return again && !difference(subject.arguments(), eager_, again->outputs, eager_, want.outputs,
                              subject.rules, unused);
}

std::optional<Wrong> Session::wrong_in(const Input& input, const checks::Rules& rules,
                                       checks::Evidence& evidence) {
  begin_call(input);
  std::optional<checks::Backward> backward;
  if (session_.attr("runs_backward").cast<bool>()) backward.emplace();
  std::optional<Returned> want = checks::try_call(eager_, input.arguments, backward);
  if (!want && backward) {
    want = checks::try_call(eager_, input.arguments);
    if (!want) return std::nullopt;
    if (std::ranges::any_of(input.arguments, &detail::Argument::requires_grad))
      checks::call_or_fail(eager_, input.arguments, "backward", "in eager mode,", backward);
    runner::note_gap("the gradient of the weights", "the backward pass raised in eager mode");
    backward.reset();
  }
  // What eager code refuses is a case of the property `holds`.
  if (!want) return std::nullopt;
  evidence.cause = "it returns no tensor or number, and changes no argument";
  Returned got;
  try {
    got = checks::call(compiled_, input.arguments, backward);
  } catch (const engine::Discard&) {
    if (!session_.attr("has_skipped").cast<bool>()) throw;
    return std::nullopt;
  } catch (const Raised& raised) {
    if (raised.thrown.is_out_of_memory || raised.thrown.spoils_device) throw;
    return Wrong{summary_of(raised.thrown), /*has_raised=*/true};
  }
  checks::Subject subject(signature_, input, eager_, checks::Incoming::contiguous);
  subject.rules = rules;
  std::optional<std::string> wrong = wrong_output(subject, got, *want, evidence);
  if (!wrong && backward) wrong = gradient_difference(subject, {compiled_, got}, {eager_, *want});
  if (!wrong) return std::nullopt;
  if (is_repeatable(subject, *want)) return Wrong{*wrong + ", as in eager mode"};
  runner::refuse_property(
      "two eager calls on the same arguments differ, so a compiled one has nothing to match; keep "
      "state in a module's attributes, and draw random numbers from torch's own generator");
}

}  // namespace sf::python
