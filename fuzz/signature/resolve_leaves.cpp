// What each leaf of a signature means, apart from its sizes.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/engine/text.h"
#include "fuzz/signature/resolve.h"
#include "fuzz/tensor/tensor.h"

namespace sf::signature {
namespace {

/// For lengths with neither a range nor a mask.
constexpr double default_longest = 64;

void link_to_lengths(Signature& signature, Parameter& parameter, Sequences& sequences) {
  const auto found = std::ranges::find(signature.parameters, sequences.name, &Parameter::name);
  if (found == signature.parameters.end() || !found->is(Sequences::Part::lengths)) {
    throw SignatureError(
        signature.text, parameter.type.place,
        fmt::format("no lengths \"{0}\"; add a clause such as {0}: lengths[B] in 1..L",
                    sequences.name));
  }
  sequences.lengths = found - signature.parameters.begin();
  std::vector<Axis>& axes = parameter.type.axes;
  if (sequences.part == Sequences::Part::mask) {
    const Formula size = formulas_of(parameter.type)[0];
    if (!found->values && !uses_lengths(signature, size))
      found->values = {1.0, size, false, found->place};
    axes.insert(axes.begin(), found->type.axes[0]);
  } else if (sequences.part == Sequences::Part::offsets) {
    const Formula batch = formulas_of(found->type)[0];
    axes.push_back({Formula{Expression(batch.expression.text() + "\n + 1"), batch.place}});
  }
}

bool is_source_of(const Signature& signature, size_t lengths, const Parameter& parameter) {
  if (parameter.sequences && parameter.is_derived()) return parameter.sequences->lengths == lengths;
  return std::ranges::any_of(formulas_of(parameter.type), [&](const Formula& size) {
    return std::ranges::any_of(size.expression.names(), [&](const std::string& name) {
      return signature.lengths_behind(name) == lengths;
    });
  });
}

void check_invariant(const Signature& signature, const Parameter& parameter) {
  const Invariant invariant = parameter.invariant;
  const std::vector<Axis>& axes = parameter.type.axes;
  const auto require = [&](bool holds, std::string_view what) {
    if (holds) return;
    throw SignatureError(signature.text, parameter.type.place,
                         fmt::format("for such values, {} must {}", parameter.path, what));
  };
  const auto is_sized = [&](size_t from_end) {
    return axes.size() >= from_end && axes[axes.size() - from_end].size;
  };
  require(is_sized(1), "end in an axis with a size");
  for (const ElementType type : parameter.type.dtypes) {
    require(!type.is_complex, "not be complex");
    require(invariant == Invariant::sorted ||
                (is_floating(type.dtype) && !tensor::is_float8(type.dtype)),
            "be f16, bf16, f32 or f64");
  }
  require(invariant == Invariant::sorted || (!parameter.values && !parameter.takes_any_value),
          "have no range");
  if (!is_of_matrices(invariant)) return;
  const std::vector<Formula> sizes = formulas_of(parameter.type);
  const std::string& last = sizes.back().expression.text();
  require(is_sized(2) && sizes[sizes.size() - 2].expression.text() == last &&
              !axes.back().may_broadcast && !axes[axes.size() - 2].may_broadcast,
          "end in two axes of one size");
  require(invariant == Invariant::spd || last == "2" || last == "3", "end in [3,3] or [2,2]");
}

void check_gradient(const Signature& signature, const Parameter& parameter) {
  for (const ElementType type : parameter.type.dtypes) {
    if (is_floating(type.dtype) && !tensor::is_float8(type.dtype)) continue;
    throw SignatureError(signature.text, parameter.type.place,
                         "only a floating-point tensor of 16 bits or more can have \"grad\"");
  }
}

void check_ignored_label(const Signature& signature, const Parameter& parameter, int64_t label) {
  const auto refuse = [&](const std::string& cause) {
    throw SignatureError(signature.text, parameter.type.place, cause);
  };
  if (is_structured(parameter.invariant)) refuse("sorted values can have none beside their range");
  for (const ElementType type : parameter.type.dtypes) {
    if (is_floating(type.dtype)) refuse("only integers can have a value beside their range");
    const engine::Range range = tensor::range_of(type.dtype, Values::finite());
    if (label < range.lo || label > range.hi)
      refuse(fmt::format("{} cannot hold {}", name_of(type), label));
  }
}

}  // namespace

void resolve_dtype(TensorType& type, const Signature& signature, std::string_view text) {
  const std::string& name = type.dtype_name;
  if (name.empty()) return;
  const auto found = std::ranges::find(signature.dtype_names, name, &DTypeName::name);
  if (found != signature.dtype_names.end()) {
    type.dtypes = found->dtypes;
    return;
  }
  std::vector<std::string> known = element_type_names();
  for (const DTypeName& dtype : signature.dtype_names) known.push_back(dtype.name);
  std::string hint = engine::suggest(name, known);
  if (name.size() == 1) hint = fmt::format("add a clause such as {} in f32|f16", name);
  if (name == "float" || name == "Tensor") hint = "did you mean \"f32\"?";
  if (name == "int") hint = "did you mean \"i64\"?";
  throw SignatureError(text, type.place, fmt::format("no dtype \"{}\"; {}", name, hint));
}

bool uses_lengths(const Signature& signature, const Formula& formula) {
  return std::ranges::any_of(formula.expression.names(), [&](const std::string& name) {
    return signature.lengths_behind(name).has_value();
  });
}

void resolve_leaves(Signature& signature) {
  for (Parameter& parameter : signature.parameters) {
    resolve_dtype(parameter.type, signature, signature.text);
    if (parameter.requires_grad) check_gradient(signature, parameter);
    if (is_structured(parameter.invariant)) check_invariant(signature, parameter);
    if (parameter.ignored) check_ignored_label(signature, parameter, *parameter.ignored);
    if (parameter.sequences) parameter.invariant = Invariant::fixed;
    if (parameter.sequences && parameter.is_derived())
      link_to_lengths(signature, parameter, *parameter.sequences);
    for (size_t axis = 0; axis < parameter.type.axes.size(); ++axis) {
      if (parameter.type.axes[axis].may_broadcast)
        parameter.type.axes[axis].flag = fmt::format("{}_axis{}_is_1", parameter.name, axis);
    }
    // A choice of integers may be a size, and be used in conditions.
    const auto is_integer = [](const auto& one) { return std::holds_alternative<int64_t>(one); };
    if (parameter.kind == ArgumentKind::choice &&
        std::ranges::all_of(parameter.options, is_integer))
      parameter.kind = ArgumentKind::integer;
  }
  for (Parameter& parameter : signature.parameters) {
    if (parameter.is(Sequences::Part::lengths) && !parameter.values)
      parameter.values = {1.0, default_longest, false, parameter.place};
  }
  for (NamedArgument& argument : signature.arguments) {
    argument.is_dispensable =
        argument.form.kind == Form::Kind::leaf &&
        std::ranges::any_of(signature.parameters, [&](const Parameter& other) {
          return is_source_of(signature, argument.form.leaf, other);
        });
  }
}

}  // namespace sf::signature
