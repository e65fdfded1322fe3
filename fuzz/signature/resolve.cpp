// The names of a signature: what each stands for, and what the clauses imply for it.
#include "fuzz/signature/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/engine/text.h"
#include "fuzz/tensor/tensor.h"

namespace sf::signature {
namespace {

using Role = Variable::Role;

constexpr Interval moderate_integers{-100, 100};

/// For an end that depends on other variables. The constraints narrow it.
constexpr int64_t far_end = int64_t{1} << 40;

class Resolver {
 public:
  explicit Resolver(Signature& signature) : signature_(signature) {}

  void run(const std::vector<RangeClause>& ranges) {
    for (Parameter& parameter : signature_.parameters) declare(parameter);
    for (const RangeClause& clause : ranges) declare(clause, ranges);
    for (const Formula& formula : uses(ranges)) note_use(formula);
    std::ranges::stable_sort(signature_.variables, {}, &Variable::place);
    check_names_are_distinct();
    for (const Parameter& parameter : signature_.parameters) {
      if (parameter.kind != ArgumentKind::integer) continue;
      if (parameter.values) bound(parameter.name, *parameter.values);
      if (parameter.takes_any_value && variable(parameter.name).role != Role::size) {
        variable(parameter.name).range = all_integers;
      }
    }
    for (const RangeClause& clause : ranges) bound(clause.name, clause.bounds);
    for (const Parameter& parameter : signature_.parameters) imply(parameter);
  }

 private:
  [[noreturn]] void fail(size_t place, const std::string& cause) const {
    throw SignatureError(signature_.text, place, cause);
  }

  Variable& variable(std::string_view name) {
    return *std::ranges::find(signature_.variables, name, &Variable::name);
  }

  Variable& declare(const std::string& name, size_t place, Role role) {
    if (!signature_.variable(name)) {
      signature_.variables.push_back(
          {name, place, role, role == Role::flag ? Interval{0, 1} : moderate_integers});
    }
    Variable& declared = variable(name);
    if (role != declared.role && (role == Role::flag || declared.role == Role::flag)) {
      fail(place, name + " is both a bool and a size");
    }
    if (role == Role::size) {
      declared.role = role;
      declared.range = default_sizes;
    }
    return declared;
  }

  void declare_sizes(const Formula& size) {
    for (const std::string& name : size.expression.names()) declare(name, size.place, Role::size);
  }

  void declare(Parameter& parameter) {
    if (parameter.kind == ArgumentKind::integer) {
      declare(parameter.name, parameter.place, Role::integer);
    } else if (parameter.kind == ArgumentKind::boolean) {
      declare(parameter.name, parameter.place, Role::flag);
    }
    resolve_dtype(parameter.type, signature_, signature_.text);
    if (parameter.requires_grad && !std::ranges::all_of(parameter.type.dtypes, is_floating)) {
      fail(parameter.type.place, "only a floating-point tensor can have \"grad\"");
    }
    for (const Axis& axis : parameter.type.axes) {
      if (!axis.size) {
        signature_.leading_place = signature_.leading_place.value_or(parameter.type.place);
        continue;
      }
      declare_sizes(*axis.size);
      if (!axis.is_ragged) continue;
      if (parameter.kind != ArgumentKind::list) {
        fail(axis.size->place - 1, "\"~\" is for the elements of a list, as in list[f32[~L], N]");
      }
      variable(axis.size->expression.names()[0]).is_ragged = true;
    }
    if (parameter.length) declare_sizes(*parameter.length);
  }

  void declare(const RangeClause& clause, const std::vector<RangeClause>& ranges) {
    if (signature_.variable(clause.name)) return;
    if (std::ranges::count(signature_.parameters, clause.name, &Parameter::name) > 0) {
      fail(clause.place, fmt::format("the range of {} goes after its type", clause.name));
    }
    if (std::ranges::none_of(uses(ranges),
                             [&](const Formula& use) { return mentions(use, clause.name); })) {
      fail(clause.place, fmt::format("nothing uses \"{}\"; {}", clause.name,
                                     engine::suggest(clause.name, signature_.variable_names())));
    }
    declare(clause.name, clause.place, Role::integer);
  }

  /// The formulas that may use a name, but do not introduce it.
  std::vector<Formula> uses(const std::vector<RangeClause>& ranges) const {
    std::vector<Formula> all = signature_.constraints;
    for (const Parameter& parameter : signature_.parameters) {
      std::ranges::move(formulas_of(parameter.values), std::back_inserter(all));
    }
    for (const RangeClause& clause : ranges) {
      std::ranges::move(formulas_of(clause.bounds), std::back_inserter(all));
    }
    return all;
  }

  void note_use(const Formula& formula) {
    for (const std::string& name : formula.expression.names()) {
      const size_t place = formula.place + formula.expression.text().find(name);
      if (signature_.variable(name)) {
        variable(name).place = std::min(variable(name).place, place);
      } else if (std::ranges::count(signature_.parameters, name, &Parameter::name) > 0) {
        fail(place, fmt::format("{} is no size, int or bool; test its values with assume", name));
      } else {
        fail(place, fmt::format("no size \"{}\"; bound it with a clause such as {} in 1..8, or {}",
                                name, name, engine::suggest(name, signature_.variable_names())));
      }
    }
  }

  void check_names_are_distinct() const {
    std::vector<std::string> taken;
    const auto take = [&](const std::string& name, size_t place) {
      if (std::ranges::count(taken, name) > 0) fail(place, name + " names two things");
      taken.push_back(name);
    };
    for (const Parameter& parameter : signature_.parameters) take(parameter.name, parameter.place);
    for (const Variable& one : signature_.variables) {
      const bool is_argument = std::ranges::any_of(signature_.parameters, [&](const auto& other) {
        return other.name == one.name &&
               (other.kind == ArgumentKind::integer || other.kind == ArgumentKind::boolean);
      });
      if (!is_argument) take(one.name, one.place);
    }
    for (const DTypeName& dtype : signature_.dtype_names) {
      take(dtype.name, dtype.place);
      if (std::ranges::none_of(signature_.parameters, [&](const Parameter& parameter) {
            return parameter.type.dtype_name == dtype.name;
          })) {
        fail(dtype.place, fmt::format("no tensor has the dtype {}", dtype.name));
      }
    }
  }

  void require(const std::string& condition, size_t place) {
    try {
      signature_.constraints.push_back({Expression(condition), place});
    } catch (const engine::ExpressionError& error) {
      fail(place, error.cause);
    }
  }

  /// Its value, if it is constant; else it becomes the constraint `name relation end`.
  std::optional<int64_t> end_of(const Bound& end, size_t place, const std::string& name,
                                std::string_view relation) {
    const auto* formula = std::get_if<Formula>(&end);
    if (formula == nullptr) {
      const double real = std::get<double>(end);
      if (real == std::trunc(real) && std::abs(real) < 0x1p53) return static_cast<int64_t>(real);
      fail(place, fmt::format("the bounds of {} must be integers", name));
    }
    if (!formula->expression.names().empty()) {
      require(fmt::format("{} {} ({})", name, relation, formula->expression.text()), place);
      return std::nullopt;
    }
    const std::optional<int64_t> value = formula->expression.evaluate({});
    if (!value) fail(formula->place, "this divides by zero or overflows");
    return value;
  }

  void bound(const std::string& name, const Bounds& bounds) {
    if (std::ranges::count(bounded_, name) > 0) fail(bounds.place, name + " has a range already");
    bounded_.push_back(name);
    Variable& one = variable(name);
    if (one.role == Role::flag) fail(bounds.place, "a bool takes no range");
    const bool is_size = one.role == Role::size;
    const auto lo = end_of(bounds.lo, bounds.place, name, ">=");
    const auto hi = end_of(bounds.hi, bounds.place, name, bounds.excludes_hi ? "<" : "<=");
    one.range = {lo.value_or(is_size ? 0 : -far_end), hi.value_or(far_end)};
    if (is_size && one.range.lo < 0) fail(bounds.place, "a size cannot be negative");
    const bool is_open = hi && bounds.excludes_hi;
    if (one.range.lo > one.range.hi || (is_open && one.range.lo == one.range.hi)) {
      fail(bounds.place, fmt::format("no value of {} lies in this range", name));
    }
    if (is_open) --one.range.hi;
  }

  /// An axis is empty only where the signature asks for that.
  void imply_size(const Formula& size) {
    if (!size.expression.root().name.empty()) return;
    const std::vector<std::string>& names = size.expression.names();
    const bool may_be_empty = names.empty() || std::ranges::any_of(names, [&](const auto& name) {
                                return variable(name).range.lo == 0;
                              });
    require(fmt::format("{} >= {}", size.expression.text(), may_be_empty ? 0 : 1), size.place);
  }

  void imply(const Parameter& parameter) {
    for (const Formula& size : formulas_of(parameter.type)) imply_size(size);
    if (parameter.length) imply_size(*parameter.length);
    if (!parameter.values || parameter.kind == ArgumentKind::integer) return;
    const Bounds& bounds = *parameter.values;
    const std::vector<Formula> ends = formulas_of(bounds);
    if (std::ranges::all_of(ends, [](const auto& end) { return end.expression.names().empty(); })) {
      for (const DType dtype :
           parameter.kind == ArgumentKind::real ? std::vector{f64} : parameter.type.dtypes) {
        if (values_of(parameter, dtype, {})) continue;
        fail(bounds.place, fmt::format("no {} value lies in this range", name_of(dtype)));
      }
    } else if (ends.size() == 2) {
      require(fmt::format("{} {} {}", ends[0].expression.text(),
                          bounds.excludes_hi ? "<" : "<=", ends[1].expression.text()),
              bounds.place);
    }
  }

  Signature& signature_;
  std::vector<std::string> bounded_;
};

}  // namespace

void resolve_dtype(TensorType& type, const Signature& signature, std::string_view text) {
  const std::string& name = type.dtype_name;
  if (name.empty()) return;
  const auto found = std::ranges::find(signature.dtype_names, name, &DTypeName::name);
  if (found != signature.dtype_names.end()) {
    type.dtypes = found->dtypes;
    return;
  }
  std::vector<std::string> known = tensor::dtype_names();
  for (const DTypeName& dtype : signature.dtype_names) known.push_back(dtype.name);
  std::string hint = engine::suggest(name, known);
  if (name.size() == 1) hint = fmt::format("add a clause such as {} in f32|f16", name);
  if (name == "float" || name == "Tensor") hint = "did you mean \"f32\"?";
  if (name == "int") hint = "did you mean \"i64\"?";
  throw SignatureError(text, type.place, fmt::format("no dtype \"{}\"; {}", name, hint));
}

void resolve(Signature& signature, const std::vector<RangeClause>& ranges) {
  Resolver(signature).run(ranges);
}

}  // namespace sf::signature
