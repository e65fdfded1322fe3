// The names of a signature: what each stands for, and what the clauses imply for it.
#include "fuzz/signature/resolve.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "fuzz/engine/large/large.h"
#include "fuzz/engine/number.h"
#include "fuzz/engine/text.h"

namespace sf::signature {
namespace {

using Role = Variable::Role;

constexpr Interval moderate_integers{-100, 100};

/// For an end that depends on other variables. The constraints narrow it.
constexpr int64_t far_end = int64_t{1} << 40;

bool is_variable(const Parameter& parameter) {
  return !parameter.sequences &&
         (parameter.kind == ArgumentKind::integer || parameter.kind == ArgumentKind::boolean);
}

class Resolver {
 public:
  explicit Resolver(Signature& signature) : signature_(signature) {}

  void run(const std::vector<RangeClause>& ranges) {
    for (const Parameter& parameter : signature_.parameters) declare(parameter);
    for (const RangeClause& clause : ranges) declare(clause, ranges);
    for (const Formula& formula : uses(ranges)) note_use(formula);
    std::ranges::stable_sort(signature_.variables, {}, &Variable::place);
    check_names_are_distinct();
    for (const Parameter& parameter : signature_.parameters) {
      if (!is_variable(parameter)) continue;
      if (!parameter.options.empty()) limit(parameter.name, parameter.options, parameter.place);
      if (parameter.values) bound(parameter.name, *parameter.values);
      if (parameter.takes_any_value && variable(parameter.name).role != Role::size) {
        variable(parameter.name).range = all_integers;
      }
    }
    for (const RangeClause& clause : ranges) {
      clause.options.empty() ? bound(clause.name, clause.bounds)
                             : limit(clause.name, clause.options, clause.bounds.place);
    }
    for (const Parameter& parameter : signature_.parameters) imply(parameter);
    std::vector<Formula>& constraints = signature_.constraints;
    const auto is_late = [&](const Formula& one) { return uses_lengths(signature_, one); };
    std::ranges::copy_if(constraints, std::back_inserter(signature_.constraints_on_lengths),
                         is_late);
    std::erase_if(constraints, is_late);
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
      if (signature_.is_very_large) declared.range.hi = engine::very_large_max_size;
    }
    return declared;
  }

  /// Lengths are drawn after the variables and the lists.
  void refuse_lengths_in(const std::vector<Formula>& formulas) const {
    for (const Formula& formula : formulas) {
      if (uses_lengths(signature_, formula))
        fail(formula.place, "only a tensor outside a list, or a \"where\", can depend on lengths");
    }
  }

  /// False for `sum(n)` and its like.
  bool names_a_variable(const Formula& formula, const std::string& name) const {
    if (signature_.lengths_behind(name)) return false;
    if (formula.expression.text().find(name) == std::string::npos) {
      fail(formula.place,
           fmt::format("no lengths \"{0}\"; add a clause such as {0}: lengths[B] in 1..L",
                       name.substr(4)));
    }
    return true;
  }

  void declare_sizes(const Formula& size) {
    for (const std::string& name : size.expression.names()) {
      if (names_a_variable(size, name)) declare(name, size.place, Role::size);
    }
  }

  void declare(const Parameter& parameter) {
    if (is_variable(parameter)) {
      declare(parameter.name, parameter.place,
              parameter.kind == ArgumentKind::integer ? Role::integer : Role::flag);
    }
    if (parameter.kind != ArgumentKind::tensor || parameter.is(Sequences::Part::lengths)) {
      refuse_lengths_in(formulas_of(parameter.type));
      refuse_lengths_in(formulas_of(parameter.values));
      if (parameter.length) refuse_lengths_in({*parameter.length});
    }
    for (const Axis& axis : parameter.type.axes) {
      if (!axis.size) {
        signature_.leading_place = signature_.leading_place.value_or(parameter.type.place);
        continue;
      }
      declare_sizes(*axis.size);
      if (axis.may_broadcast) declare(axis.flag, axis.size->place, Role::flag);
      if (!axis.is_ragged) continue;
      if (parameter.kind != ArgumentKind::list) {
        fail(axis.size->place - 1, "\"~\" is for the elements of a list, as in list[f32[~L], N]");
      }
      variable(axis.size->expression.names()[0]).is_ragged = true;
    }
    if (parameter.length) declare_sizes(*parameter.length);
  }

  void declare(const RangeClause& clause, const std::vector<RangeClause>& ranges) {
    refuse_lengths_in(formulas_of(clause.bounds));
    if (signature_.variable(clause.name)) return;
    if (signature_.lengths_behind(clause.name))
      fail(clause.place, "this follows from lengths; bound those, or use \"where\"");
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
      if (!names_a_variable(formula, name)) continue;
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
        return other.name == one.name && is_variable(other);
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

  void limit(const std::string& name, const std::vector<detail::Constant>& options, size_t place) {
    std::vector<int64_t> numbers;
    for (const detail::Constant& option : options) {
      const auto* number = std::get_if<int64_t>(&option);
      if (number == nullptr) fail(place, fmt::format("the values of {} must be integers", name));
      numbers.push_back(*number);
    }
    std::ranges::sort(numbers);
    const auto end = [&](int64_t number) {
      return Formula{Expression(std::to_string(std::max(number, -INT64_MAX))), place};
    };
    bound(name, {end(numbers.front()), end(numbers.back()), false, place});
    const std::string joint = fmt::format(" or {} == ", name);
    require(fmt::format("{} == {}", name, fmt::join(numbers, joint)), place);
    variable(name).options = std::move(numbers);
  }

  /// An axis is empty only where the signature asks for that.
  void imply_size(const Formula& size) {
    if (!size.expression.root().name.empty()) return;
    const std::vector<std::string>& names = size.expression.names();
    const bool may_be_empty =
        names.empty() || std::ranges::any_of(names, [&](const auto& name) {
          return signature_.lengths_behind(name) || variable(name).range.lo == 0;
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
      for (const ElementType type : parameter.kind == ArgumentKind::real
                                        ? std::vector<ElementType>{{f64}}
                                        : parameter.type.dtypes) {
        const std::optional<Values> values = values_of(parameter, type.dtype, {});
        if (!values)
          fail(bounds.place, fmt::format("no {} value lies in this range", name_of(type)));
        if (parameter.sequences && engine::to_real(values->lo.value_or(0.0)) < 0)
          fail(bounds.place, "a length cannot be negative");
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

void resolve(Signature& signature, const std::vector<RangeClause>& ranges) {
  Resolver(signature).run(ranges);
}

}  // namespace sf::signature
