// A user's own SGD, with few options and no state to save; and the same with a fault.
#include <c10/core/GradMode.h>
#include <torch/arg.h>
#include <torch/optim/optimizer.h>

#include <memory>
#include <vector>

#include <shapefuzz/contracts.h>

namespace {

struct Rates : torch::optim::OptimizerCloneableOptions<Rates> {
  explicit Rates(double lr = 1e-3) : lr_(lr) {}
  TORCH_ARG(double, lr);
  TORCH_ARG(double, weight_decay) = 0;
};

template <bool reads_group_options>
class Descent : public torch::optim::Optimizer {
 public:
  Descent(const std::vector<torch::optim::OptimizerParamGroup>& groups, const Rates& rates)
      : Optimizer(groups, std::make_unique<Rates>(rates)) {}

  at::Tensor step(LossClosure /*closure*/) override {
    const c10::NoGradGuard no_grad;
    for (auto& group : param_groups()) {
      const auto& rates = static_cast<Rates&>(reads_group_options ? group.options() : defaults());
      for (const at::Tensor& parameter : group.params()) {
        if (!parameter.grad().defined()) continue;
        parameter.add_(parameter.grad().add(parameter, rates.weight_decay()), -rates.lr());
      }
    }
    return {};
  }
};

constexpr auto sgd = sf::optimization::Algorithm::sgd;
SHAPEFUZZ_TARGET("optimizer/correct", sf::optimizer<Descent<true>, Rates>(sgd));
SHAPEFUZZ_TARGET("optimizer/faulty", sf::optimizer<Descent<false>, Rates>(sgd));
SHAPEFUZZ_TARGET("optimizer/steady",
                 sf::optimizer<Descent<false>, Rates>(sf::optimization::Supports{
                     .algorithms = {sgd}, .schedules = false, .resume = false, .refuses = {}}));

}  // namespace
