// Fits a user's function or generator to the harness.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <shapefuzz/detail/parameters.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

namespace sf::detail {

struct TensorResult {
  std::vector<at::Tensor> outputs;
  Structure structure;
};

using TensorCall = std::function<TensorResult(const Leaves&, std::span<const Form>)>;

Function tensor_function(TensorCall call, std::vector<ParameterType> parameters,
                         bool returns_values);
at::Tensor as_output(const at::Scalar& number);
/// Fails if it is a single `false`, as `x.eq(y).all()` may be. A mask is no verdict, and is
/// refused.
void expect_not_false(const at::Tensor& result);

template <class T>
void collect(const T& value, TensorResult& result) {
  std::string& text = result.structure.text;
  if (text.ends_with(')') || text.ends_with("tensor")) text += ", ";
  if constexpr (is_one_of<T, at::Tensor, std::optional<at::Tensor>>) {
    result.outputs.push_back(std::optional<at::Tensor>(value).value_or(at::Tensor()));
    if (!text.empty()) text += "tensor";
  } else if constexpr (std::is_arithmetic_v<T>) {
    result.structure.numbers.push_back(result.outputs.size());
    result.outputs.push_back(as_output(value));
    if (!text.empty()) text += "tensor";
  } else if constexpr (requires { value.begin(); }) {
    text += '(';
    for (const auto& element : value) collect(element, result);
    text += ')';
  } else {
    static_assert(
        requires { std::tuple_size<T>::value; },
        "shapefuzz: a function under test returns nothing, a bool, or tensors and "
        "numbers, alone or in vectors and tuples");
    text += '(';
    std::apply([&](const auto&... elements) { (collect(elements, result), ...); }, value);
    text += ')';
  }
}

template <class Result, class... Parameters, size_t... Positions>
Function adapt(std::function<Result(Parameters...)> function,
               std::index_sequence<Positions...> /*positions*/) {
  TensorCall call = [function = std::move(function)]([[maybe_unused]] const Leaves& leaves,
                                                     [[maybe_unused]] std::span<const Form> forms) {
    std::tuple<Held<Parameters>...> values{
        Taker<std::remove_cvref_t<Parameters>>::take(leaves, forms[Positions], 0)...};
    const auto invoke = [&]() -> Result { return std::apply(function, values); };
    TensorResult result;
    if constexpr (std::is_void_v<Result>) {
      invoke();
    } else if constexpr (std::is_same_v<Result, bool>) {
      if (!invoke()) fail("holds", "returned false");
    } else {
      collect(invoke(), result);
    }
    return result;
  };
  return tensor_function(std::move(call), {Taker<std::remove_cvref_t<Parameters>>::type()...},
                         !is_one_of<Result, void, bool>);
}

template <class Result, class... Parameters>
Function adapt(std::function<Result(Parameters...)> function) {
  return adapt(std::move(function), std::index_sequence_for<Parameters...>{});
}

template <class Callable>
Function function_of(Callable callable) {
  static_assert(
      requires { std::function{callable}; },
      "shapefuzz: the function's parameters need types of their own. Write at::Tensor, not auto");
  return adapt(std::function{std::move(callable)});
}

/// A generator's value as arguments: an element of a tuple each.
template <class T>
void add_arguments(const T& value, Arguments& arguments) {
  if constexpr (std::is_same_v<T, Array>) {
    arguments.push_back({.operands = {operand_of(value)}});
  } else if constexpr (std::is_same_v<T, std::vector<Array>>) {
    arguments.push_back({.kind = ArgumentKind::list, .integer = std::ssize(value)});
    for (const Array& array : value) arguments.back().operands.push_back(operand_of(array));
  } else if constexpr (std::is_integral_v<T>) {
    arguments.push_back(
        {.kind = std::is_same_v<T, bool> ? ArgumentKind::boolean : ArgumentKind::integer,
         .integer = static_cast<int64_t>(value)});
  } else if constexpr (std::is_floating_point_v<T>) {
    arguments.push_back(
        {.kind = ArgumentKind::real, .real = value, .real_lo = value, .real_hi = value});
  } else {
    static_assert(
        requires { std::tuple_size<T>::value; },
        "shapefuzz: for checks, a generator returns an sf::Array, a vector of them, a number, or a "
        "tuple of those");
    std::apply([&](const auto&... elements) { (add_arguments(elements, arguments), ...); }, value);
  }
}

/// What a user's generator made. The common types are shown without a `describe` of the user's.
template <class T>
struct Generated {
  T value;
};

template <class T>
void describe_as(const std::string& name, const T& value, Description& description) {
  if constexpr (requires { describe(value, description); }) {
    describe(value, description);
  } else if constexpr (std::is_same_v<T, Array>) {
    description.array(name, value);
  } else if constexpr (is_one_of<T, int64_t, double, bool>) {
    description.scalar(name, value);
  } else if constexpr (std::is_same_v<T, std::vector<int64_t>>) {
    description.text(name, to_string(value));
  } else if constexpr (std::is_same_v<T, std::vector<Array>>) {
    for (size_t index = 0; index < value.size(); ++index)
      description.array(name + "[" + std::to_string(index) + "]", value[index]);
  }
}

template <class T>
void describe(const Generated<T>& input, Description& description) {
  describe_as("input", input.value, description);
}

}  // namespace sf::detail
