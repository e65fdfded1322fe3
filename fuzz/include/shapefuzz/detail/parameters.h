// Makes the values of a C++ function's parameters from the leaves of a case.
#pragma once

#include <ATen/core/Tensor.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <shapefuzz/detail/call.h>
#include <shapefuzz/source.h>

namespace sf::detail {

struct Leaves {
  const Arguments& arguments;
  /// For each argument, its operands.
  std::vector<std::vector<at::Tensor>> tensors;
};

template <class T, class... Options>
inline constexpr bool is_one_of = (std::is_same_v<T, Options> || ...);

/// `type()` says what a parameter takes, and `take` makes its value. `position` is that in the list
/// around the form, if there is one.
template <class T>
struct Taker {
  static_assert(std::is_arithmetic_v<T> || std::is_same_v<T, at::Scalar>,
                "shapefuzz: a signature cannot give this parameter. Take at::Tensor, a number, a "
                "bool or a string, or an optional, vector, tuple or map of those");

  static ParameterType type() {
    using Kind = ParameterType::Kind;
    return {std::is_same_v<T, bool> ? Kind::boolean
            : std::is_integral_v<T> ? Kind::integer
                                    : Kind::real};
  }

  static T take(const Leaves& leaves, const Form& form, size_t position) {
    const Constant value = scalar_of(leaves.arguments[form.leaf], position);
    if constexpr (std::is_same_v<T, bool>) {
      return std::get<bool>(value);
    } else if constexpr (std::is_integral_v<T>) {
      // As for a tensor, a range is cut to what the type holds.
      const int64_t number = std::get<int64_t>(value);
      assume(static_cast<int64_t>(static_cast<T>(number)) == number &&
             (std::is_signed_v<T> || number >= 0));
      return static_cast<T>(number);
    } else {
      const auto* whole = std::get_if<int64_t>(&value);
      const double number =
          whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
      if constexpr (std::is_same_v<T, float>) {
        // Towards zero, or `0..<1` would give 1.
        const auto nearest = static_cast<float>(number);
        return std::abs(nearest) > std::abs(number) ? std::nextafter(nearest, 0.0F) : nearest;
      } else {
        return static_cast<T>(number);
      }
    }
  }
};

/// What keeps a parameter's value during the call, since a view owns nothing.
template <class T>
using Held = decltype(Taker<std::remove_cvref_t<T>>::take(std::declval<const Leaves&>(),
                                                          std::declval<const Form&>(), 0));

template <>
struct Taker<at::Tensor> {
  static ParameterType type() { return {}; }
  static at::Tensor take(const Leaves& leaves, const Form& form, size_t position) {
    const bool is_list = leaves.arguments[form.leaf].kind == ArgumentKind::list;
    return leaves.tensors[form.leaf][is_list ? position : 0];
  }
};

template <class T>
  requires is_one_of<T, std::string, std::string_view>
struct Taker<T> {
  static ParameterType type() { return {ParameterType::Kind::text}; }
  static std::string take(const Leaves& leaves, const Form& form, size_t position) {
    return std::get<std::string>(scalar_of(leaves.arguments[form.leaf], position));
  }
};

template <class T>
struct Taker<std::optional<T>> {
  static ParameterType type() { return {ParameterType::Kind::optional, {Taker<T>::type()}}; }
  static std::optional<Held<T>> take(const Leaves& leaves, const Form& form, size_t position) {
    const Argument& argument = leaves.arguments[form.leaf];
    if (form.kind == Form::Kind::optional)
      return argument.integer != 0 ? take(leaves, form.children[0], position) : std::nullopt;
    if (form.kind == Form::Kind::leaf && !argument.options.empty() &&
        std::holds_alternative<std::monostate>(scalar_of(argument, position)))
      return std::nullopt;
    return Taker<T>::take(leaves, form, position);
  }
};

template <class T>
struct Taker<std::vector<T>> {
  static ParameterType type() { return {ParameterType::Kind::vector, {Taker<T>::type()}}; }
  static std::vector<T> take(const Leaves& leaves, const Form& form, size_t position) {
    const bool is_list = form.kind == Form::Kind::list;
    const size_t count = is_list ? leaves.arguments[form.leaf].integer : form.children.size();
    std::vector<T> values;
    values.reserve(count);
    for (size_t index = 0; index < count; ++index)
      values.push_back(
          Taker<T>::take(leaves, form.children[is_list ? 0 : index], is_list ? index : position));
    return values;
  }
};

template <class T>
struct Taker<at::ArrayRef<T>> : Taker<std::vector<T>> {};

template <class Map>
  requires std::is_same_v<typename Map::key_type, std::string>
struct Taker<Map> {
  using Value = Taker<typename Map::mapped_type>;

  static ParameterType type() { return {ParameterType::Kind::map, {Value::type()}}; }
  static Map take(const Leaves& leaves, const Form& form, size_t position) {
    Map values;
    for (const Form& child : form.children)
      values.emplace(child.key, Value::take(leaves, child, position));
    return values;
  }
};

template <class... T>
struct Taker<std::tuple<T...>> {
  static ParameterType type() { return {ParameterType::Kind::tuple, {Taker<T>::type()...}}; }
  static std::tuple<Held<T>...> take(const Leaves& leaves, const Form& form, size_t position) {
    // Braces evaluate from left to right.
    auto child = form.children.begin();
    return {Taker<T>::take(leaves, *child++, position)...};
  }
};

template <class First, class Second>
struct Taker<std::pair<First, Second>> : Taker<std::tuple<First, Second>> {
  static std::pair<Held<First>, Held<Second>> take(const Leaves& leaves, const Form& form,
                                                   size_t position) {
    return {Taker<First>::take(leaves, form.children[0], position),
            Taker<Second>::take(leaves, form.children[1], position)};
  }
};

}  // namespace sf::detail
