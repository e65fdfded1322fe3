// The optimizer contract, for a class derived from torch::optim::Optimizer:
//
//     SHAPEFUZZ_TARGET("optimizer/mine",
//                      sf::optimizer<MyAdam, MyAdamOptions>(sf::optimization::Algorithm::adam));
#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <type_traits>
#include <vector>

#include <shapefuzz/optimizer.h>
#include <shapefuzz/property.h>

// Their header takes seconds to parse, and whoever derives from them has it already.
namespace torch::optim {
class Optimizer;
class OptimizerOptions;
class OptimizerParamGroup;
}  // namespace torch::optim

namespace sf {

namespace optimization {

/// How a parameter group gets options of its own.
enum class GroupOptions : uint8_t {
  /// All are given with the group, and set again once it is added: LibTorch 2.14 takes a value that
  /// equals its own default for unset, which is no fault of a derived class.
  complete,
  /// Only those that differ are given. The optimizer must fill in the rest.
  inherited
};

namespace detail {

struct TorchClass {
  std::shared_ptr<torch::optim::OptimizerOptions> (*make_options)(double lr);
  /// False if the options have no such member.
  bool (*set)(const Setting&, torch::optim::OptimizerOptions&);
  std::shared_ptr<torch::optim::Optimizer> (*make)(
      const std::vector<torch::optim::OptimizerParamGroup>&, const torch::optim::OptimizerOptions&);
};

Contract torch_optimizer(const TorchClass& type, Supports supports, GroupOptions group_options);

template <class ClassOptions>
bool set_option(const Setting& setting, torch::optim::OptimizerOptions& options) {
  auto& to = static_cast<ClassOptions&>(options);
#define SHAPEFUZZ_SET(name)                   \
  if constexpr (requires { to.name(1.0); }) { \
    if (setting.option == Option::name) {     \
      to.name(setting.value);                 \
      return true;                            \
    }                                         \
  }
  SHAPEFUZZ_SET(lr)
  SHAPEFUZZ_SET(weight_decay)
  SHAPEFUZZ_SET(momentum)
  SHAPEFUZZ_SET(dampening)
  SHAPEFUZZ_SET(nesterov)
  SHAPEFUZZ_SET(beta1)
  SHAPEFUZZ_SET(beta2)
  SHAPEFUZZ_SET(eps)
  SHAPEFUZZ_SET(amsgrad)
  SHAPEFUZZ_SET(alpha)
  SHAPEFUZZ_SET(centered)
  SHAPEFUZZ_SET(lr_decay)
  SHAPEFUZZ_SET(initial_accumulator_value)
  SHAPEFUZZ_SET(maximize)
#undef SHAPEFUZZ_SET
  if constexpr (requires { to.betas(); }) {
    if (setting.option == Option::beta1) std::get<0>(to.betas()) = setting.value;
    if (setting.option == Option::beta2) std::get<1>(to.betas()) = setting.value;
    return setting.option == Option::beta1 || setting.option == Option::beta2;
  }
  return false;
}

template <class Class, class Archive>
constexpr bool has_own_save(void (Class::* /*save*/)(Archive&) const) {
  return !std::is_same_v<Class, torch::optim::Optimizer>;
}

}  // namespace detail
}  // namespace optimization

/// `Class` is made from (std::vector<OptimizerParamGroup>, ClassOptions), and `ClassOptions` from a
/// learning rate. Options are set by the names that torch::optim gives them, as `TORCH_ARG` makes
/// them. One that `ClassOptions` lacks is taken to be at torch.optim's default.
template <class Class, class ClassOptions>
Contract optimizer(
    const optimization::Supports& supports,
    optimization::GroupOptions group_options = optimization::GroupOptions::complete) {
  using Groups = std::vector<torch::optim::OptimizerParamGroup>;
  static_assert(std::is_constructible_v<Class, const Groups&, const ClassOptions&>,
                "sf::optimizer: the class needs a constructor from "
                "(std::vector<torch::optim::OptimizerParamGroup>, its options)");
  static_assert(std::is_constructible_v<ClassOptions, double>,
                "sf::optimizer: the options need a constructor from the learning rate");
  return optimization::detail::torch_optimizer(
      {.make_options = [](double lr) -> std::shared_ptr<torch::optim::OptimizerOptions> {
         return std::make_shared<ClassOptions>(lr);
       },
       .set = optimization::detail::set_option<ClassOptions>,
       .make = [](const Groups& groups, const torch::optim::OptimizerOptions& defaults)
           -> std::shared_ptr<torch::optim::Optimizer> {
         return std::make_shared<Class>(groups, static_cast<const ClassOptions&>(defaults));
       }},
      supports, group_options);
}

/// The same for one algorithm. It asks for no refusals, and resumes only a class that has a `save`.
template <class Class, class ClassOptions>
Contract optimizer(optimization::Algorithm algorithm) {
  return optimizer<Class, ClassOptions>(
      optimization::Supports{.algorithms = {algorithm},
                             .resume = optimization::detail::has_own_save(&Class::save),
                             .refuses = {}});
}

}  // namespace sf
