// The optimizers of torch::optim, unchanged.
#include <torch/optim/adagrad.h>
#include <torch/optim/adam.h>
#include <torch/optim/adamw.h>
#include <torch/optim/rmsprop.h>
#include <torch/optim/sgd.h>
#include <torch/version.h>

#include <shapefuzz/contracts.h>

namespace sf::optimization {
namespace {

namespace optim = torch::optim;

// Before 2.14, as in the CUDA toolchain, a group inherits nothing once it has options of its own.
constexpr bool groups_inherit = TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 14;

template <class Library, class LibraryOptions>
Contract contract_for(Algorithm algorithm) {
  using enum Flaw;
  return optimizer<Library, LibraryOptions>(
      {.algorithms = {algorithm},
       .changed_options = true,
       .refuses = {bad_option, repeated_parameter, non_leaf, overlap}},
      groups_inherit ? GroupOptions::inherited : GroupOptions::complete);
}

SHAPEFUZZ_TARGET("optimizer/torch_sgd",
                 contract_for<optim::SGD, optim::SGDOptions>(Algorithm::sgd));
SHAPEFUZZ_TARGET("optimizer/torch_adam",
                 contract_for<optim::Adam, optim::AdamOptions>(Algorithm::adam));
SHAPEFUZZ_TARGET("optimizer/torch_adamw",
                 contract_for<optim::AdamW, optim::AdamWOptions>(Algorithm::adamw));
SHAPEFUZZ_TARGET("optimizer/torch_rmsprop",
                 contract_for<optim::RMSprop, optim::RMSpropOptions>(Algorithm::rmsprop));
SHAPEFUZZ_TARGET("optimizer/torch_adagrad",
                 contract_for<optim::Adagrad, optim::AdagradOptions>(Algorithm::adagrad));

}  // namespace
}  // namespace sf::optimization
