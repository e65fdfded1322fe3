// Properties, contracts and their registration.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/detail/constant.h>
#include <shapefuzz/picture.h>
#include <shapefuzz/source.h>

namespace sf {

namespace detail {

struct InputRow {
  std::string name;
  /// Undefined in a row of text.
  Array array;
  /// For an array, the names of its axes.
  std::string text;
  bool in_digest = true;
  bool requires_grad = false;
  /// For a scalar: "int", "float", "bool", "str" or "None". For an array of pairs: "complex".
  std::string scalar_type;
};

}  // namespace detail

/// The input of a case, as a finding shows it. An input type opts in with a function
/// `describe(const Input&, Description&)` in its namespace; without one, the draws are shown.
///
/// Arrays and texts make the digest of a case file. So that stored cases outlive additions to a
/// generator, leave out what is at its default.
class Description {
 public:
  /// `axes` names the axes, such as "B C H W". The elements of a list are "name[0]", "name[1]"...
  void array(std::string name, Array array, std::string axes = {}, bool requires_grad = false) {
    rows_.push_back({.name = std::move(name),
                     .array = std::move(array),
                     .text = std::move(axes),
                     .requires_grad = requires_grad});
  }
  /// The same for complex numbers: the last axis of `pairs` has the real and the imaginary part.
  void complex_array(std::string name, Array pairs, std::string axes = {},
                     bool requires_grad = false) {
    array(std::move(name), std::move(pairs), std::move(axes), requires_grad);
    rows_.back().scalar_type = "complex";
  }
  /// A number, a bool, a string, or `{}` for None. Unlike a text, it becomes a variable of a
  /// reproducer.
  void scalar(std::string name, const detail::Constant& value);
  void text(std::string name, std::string text) {
    rows_.push_back({.name = std::move(name), .text = std::move(text)});
  }
  /// A help to the reader that follows from the other rows. Its wording is free to change.
  void remark(std::string name, std::string text) {
    rows_.push_back({.name = std::move(name), .text = std::move(text), .in_digest = false});
  }

  /// For the HTML report. It is no part of the digest.
  void draw(Picture picture) { picture_ = std::move(picture); }

  const std::vector<detail::InputRow>& rows() const { return rows_; }
  const Picture& picture() const { return picture_; }

 private:
  std::vector<detail::InputRow> rows_;
  Picture picture_;
};

namespace detail {

/// A generated input, bound to its check.
class Trial {
 public:
  virtual ~Trial() = default;
  virtual void run() const = 0;
  virtual void show(Description& description) const = 0;
};

}  // namespace detail

struct Property {
  /// `domain/target/property` once registered; the last part alone inside a contract.
  std::string id;
  std::function<std::unique_ptr<detail::Trial>(Source&)> generate;
  /// How many ordinary cases one of its own costs. It divides the default number of cases.
  int64_t cost = 1;
  /// It compares another device with the CPU, so a search on the CPU leaves it out.
  bool needs_device = false;
  /// It calls the same code as the other properties of its target. Set as it gets its id.
  bool in_contract = false;
};

/// The property that `check(generate(source))` neither throws nor crashes.
template <class Generate, class Check>
Property property(std::string id, Generate generate, Check check) {
  using Input = std::invoke_result_t<Generate, Source&>;
  class Bound final : public detail::Trial {
   public:
    Bound(Input input, const Check& check) : input_(std::move(input)), check_(check) {}
    void run() const override { check_(input_); }
    void show(Description& description) const override {
      if constexpr (requires { describe(input_, description); }) describe(input_, description);
    }

   private:
    Input input_;
    const Check& check_;
  };
  return {std::move(id),
          [generate = std::move(generate),
           check = std::move(check)](Source& source) -> std::unique_ptr<detail::Trial> {
            return std::make_unique<Bound>(generate(source), check);
          }};
}

/// A domain's properties, applied to one target.
struct Contract {
  std::vector<Property> properties;

  /// Adds the property that `check(generate(source), target)` holds.
  template <class Generate, class Check, class Target>
  void add(std::string name, Generate generate, Check check, const Target& target,
           int64_t cost = 1) {
    properties.push_back(property(std::move(name), std::move(generate),
                                  [check, target](const auto& input) { check(input, target); }));
    properties.back().cost = cost;
  }

  /// The same for a check that compares the run's device with the CPU.
  template <class Generate, class Check, class Target>
  void add_on_device(std::string name, Generate generate, Check check, const Target& target) {
    add(std::move(name), std::move(generate), std::move(check), target, /*cost=*/2);
    properties.back().needs_device = true;
  }

  /// Just the named properties. An unknown name throws std::invalid_argument.
  Contract only(const std::vector<std::string_view>& names) const;
};

namespace detail {

/// Registers the properties of `make()` under `prefix`, which is `domain/target`. `make` runs when
/// the program starts its work, not during static initialisation.
bool register_target(std::string prefix, std::function<Contract()> make);

}  // namespace detail
}  // namespace sf

#define SHAPEFUZZ_JOIN_TOKENS(a, b) a##b
#define SHAPEFUZZ_JOIN(a, b) SHAPEFUZZ_JOIN_TOKENS(a, b)

/// At namespace scope: `SHAPEFUZZ_TARGET("collate/mine", sf::collate(my_collate));`
#define SHAPEFUZZ_TARGET(prefix, ...)                                                 \
  [[maybe_unused]] static const bool SHAPEFUZZ_JOIN(shapefuzz_target_, __COUNTER__) = \
      ::sf::detail::register_target(prefix, []() -> ::sf::Contract { return __VA_ARGS__; })
