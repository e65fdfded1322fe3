// Properties of any function of tensors and scalars, alone or in containers.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>

#include <shapefuzz/aten.h>
#include <shapefuzz/checks.h>
#include <shapefuzz/detail/adapt.h>

namespace sf {

/// The property that, for all arguments that `signature` describes, `function` does not throw,
/// crash or return false, and passes the `checks`. docs/signatures.md has the grammar.
template <class Callable, class... Checks>
Property given(std::string signature, Callable function, Checks... checks) {
  static_assert(
      (std::is_same_v<Checks, Check> && ...),
      "shapefuzz: only checks follow the function, such as sf::finite() or sf::matches(reference)");
  return detail::given(std::move(signature), detail::function_of(std::move(function)),
                       {std::move(checks)...});
}

/// The same where a signature is not enough: `check(generate(source))` does not throw or crash.
template <class Generate, class Callable>
  requires(!std::is_convertible_v<Generate, std::string>)
Property given(Generate generate, Callable check) {
  static_assert(std::is_invocable_v<Generate, Source&>,
                "shapefuzz: a signature, or a generator that takes an sf::Source&, comes before "
                "the function");
  using Input = detail::Generated<std::invoke_result_t<Generate, Source&>>;
  return property(
      "",
      [generate = std::move(generate)](Source& source) {
        source.reach_bounds();
        return Input{generate(source)};
      },
      [check = std::move(check)](const Input& input) {
        using Result = decltype(check(input.value));
        if constexpr (std::is_same_v<Result, bool>) {
          if (!check(input.value)) fail("holds", "returned false");
        } else if constexpr (std::is_same_v<Result, at::Tensor>) {
          detail::expect_not_false(check(input.value));
        } else {
          check(input.value);
        }
      });
}

/// With checks, the generator returns arrays and numbers, and the function takes them as it does a
/// signature's: a tensor for each Array, and a parameter for each element of a tuple.
template <class Generate, class Callable, class... Checks>
  requires(!std::is_convertible_v<Generate, std::string>)
Property given(Generate generate, Callable function, Check first, Checks... others) {
  const auto arguments_of = [generate = std::move(generate)](Source& source) {
    detail::Arguments arguments;
    detail::add_arguments(generate(source), arguments);
    return arguments;
  };
  return detail::given(arguments_of, detail::function_of(std::move(function)),
                       {std::move(first), std::move(others)...});
}

/// The check that the function gives what `reference` gives for its own copies of the arguments.
template <class Callable>
Check matches(Callable reference, std::optional<Tolerance> tolerance = {}) {
  return {"matches", "", tolerance, detail::function_of(std::move(reference))};
}

// Assertions for the body of a property. Failures on different lines are different findings.
void expect_finite(const at::Tensor& got,
                   std::source_location line = std::source_location::current());
void expect_shape(const at::Tensor& got, at::IntArrayRef want,
                  std::source_location line = std::source_location::current());
void expect_equal(const at::Tensor& got, const at::Tensor& want,
                  std::source_location line = std::source_location::current());
/// By default, within what `torch.testing.assert_close` allows for the coarser dtype.
void expect_close(const at::Tensor& got, const at::Tensor& want,
                  std::optional<Tolerance> tolerance = {},
                  std::source_location line = std::source_location::current());

}  // namespace sf

/// At namespace scope: an id `domain/target/property`, and then the arguments of `sf::given`.
#define SHAPEFUZZ_PROPERTY(id, ...) SHAPEFUZZ_TARGET(id, ::sf::Contract{{::sf::given(__VA_ARGS__)}})
