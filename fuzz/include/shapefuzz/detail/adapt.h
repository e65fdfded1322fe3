// Fits a user's function or generator to the harness.
#pragma once

#include <ATen/core/Tensor.h>

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <shapefuzz/detail/call.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

namespace sf::detail {

struct TensorArgument {
  std::vector<at::Tensor> tensors;
  int64_t integer = 0;
  double real = 0;
};

struct TensorResult {
  std::vector<at::Tensor> outputs;
  Structure structure;
};

using TensorCall = std::function<TensorResult(std::vector<TensorArgument>&)>;

Function tensor_function(TensorCall call, std::vector<ArgumentKind> parameters,
                         bool returns_values);
at::Tensor as_output(const at::Scalar& number);
/// Fails if it is a single `false`, as `x.eq(y).all()` may be. A mask is no verdict, and is
/// refused.
void expect_not_false(const at::Tensor& result);

template <class T, class... Options>
inline constexpr bool is_one_of = (std::is_same_v<T, Options> || ...);

template <class Parameter>
constexpr ArgumentKind kind_of() {
  using T = std::remove_cvref_t<Parameter>;
  if constexpr (is_one_of<T, at::Tensor, std::optional<at::Tensor>>) {
    return ArgumentKind::tensor;
  } else if constexpr (is_one_of<T, std::vector<at::Tensor>, at::TensorList>) {
    return ArgumentKind::list;
  } else if constexpr (std::is_integral_v<T>) {
    return std::is_same_v<T, bool> ? ArgumentKind::boolean : ArgumentKind::integer;
  } else {
    static_assert(std::is_floating_point_v<T> || std::is_same_v<T, at::Scalar>,
                  "shapefuzz: a signature cannot give this parameter. Take at::Tensor, "
                  "std::vector<at::Tensor>, at::TensorList, an integer, a double or a bool");
    return ArgumentKind::real;
  }
}

template <class Parameter>
decltype(auto) value_for(TensorArgument& argument) {
  using T = std::remove_cvref_t<Parameter>;
  if constexpr (kind_of<T>() == ArgumentKind::tensor) {
    return argument.tensors[0];
  } else if constexpr (kind_of<T>() == ArgumentKind::list) {
    return (argument.tensors);
  } else if constexpr (kind_of<T>() == ArgumentKind::real) {
    if constexpr (std::is_same_v<T, float>) {
      // Towards zero, or `0..<1` would give 1.
      const auto nearest = static_cast<float>(argument.real);
      return std::abs(nearest) > std::abs(argument.real) ? std::nextafter(nearest, 0.0F) : nearest;
    } else {
      return static_cast<T>(argument.real);
    }
  } else {
    // As for a tensor, a range is cut to what the type holds.
    const auto value = static_cast<T>(argument.integer);
    assume(static_cast<int64_t>(value) == argument.integer &&
           (std::is_signed_v<T> || argument.integer >= 0));
    return value;
  }
}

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
  TensorCall call =
      [function = std::move(function)]([[maybe_unused]] std::vector<TensorArgument>& arguments) {
        const auto invoke = [&]() -> Result {
          return function(value_for<Parameters>(arguments[Positions])...);
        };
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
  return tensor_function(std::move(call), {kind_of<Parameters>()...},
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
