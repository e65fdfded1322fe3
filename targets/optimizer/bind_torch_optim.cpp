// A class derived from torch::optim::Optimizer, behind the contract's Optimizer.
#include <torch/optim/optimizer.h>
#include <torch/serialize/archive.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include <shapefuzz/contracts.h>

#include "properties/optimizer/program.h"

namespace sf::optimization::detail {
namespace {

namespace optim = torch::optim;

bool is_beta(const Setting& setting) {
  return setting.option == Option::beta1 || setting.option == Option::beta2;
}

class Adapter final : public Optimizer {
 public:
  Adapter(const TorchClass& type, GroupOptions group_options, Algorithm algorithm,
          const Options& defaults, const std::vector<TensorGroup>& groups)
      : type_(type), is_complete_(group_options == GroupOptions::complete), lr_(defaults.lr) {
    for (const Option option : options_of(algorithm)) {
      defaults_.push_back({option, defaults.get(option)});
    }
    std::vector<optim::OptimizerParamGroup> converted;
    converted.reserve(groups.size());
    for (const TensorGroup& group : groups) converted.push_back(convert(group));
    library_ = type_.make(converted, *options_with(defaults_));
    if (!is_complete_) return;
    for (int64_t index = 0; index < std::ssize(groups); ++index) {
      set_options(index, groups[index].settings);
    }
  }

  void add_group(const TensorGroup& group) override {
    library_->add_param_group(convert(group));
    if (is_complete_) set_options(std::ssize(library_->param_groups()) - 1, group.settings);
  }

  void set_options(int64_t group, const Settings& settings) override {
    optim::OptimizerOptions& options = library_->param_groups().at(group).options();
    for (const Setting& setting : settings) type_.set(setting, options);
  }

  void zero_grad(bool set_to_none) override { library_->zero_grad(set_to_none); }

  void step() override { library_->step(); }

  std::string save() const override {
    torch::serialize::OutputArchive archive;
    library_->save(archive);
    std::ostringstream bytes;
    archive.save_to(bytes);
    return bytes.str();
  }

  void load(const std::string& bytes) override {
    torch::serialize::InputArchive archive;
    archive.load_from(bytes.data(), bytes.size());
    library_->load(archive);
  }

 private:
  std::unique_ptr<optim::OptimizerOptions> options_with(const Settings& settings) const {
    // SGD's options cannot be made without a rate.
    std::unique_ptr<optim::OptimizerOptions> options = type_.make_options(lr_)->clone();
    for (const Setting& setting : settings) type_.set(setting, *options);
    return options;
  }

  optim::OptimizerParamGroup convert(const TensorGroup& group) const {
    if (group.settings.empty()) return {group.parameters};
    // The betas are inherited as a pair.
    const bool sets_a_beta = std::ranges::any_of(group.settings, is_beta);
    Settings settings;
    for (const Setting& setting : defaults_) {
      if (is_complete_ || (sets_a_beta && is_beta(setting))) settings.push_back(setting);
    }
    settings.insert(settings.end(), group.settings.begin(), group.settings.end());
    return {group.parameters, options_with(settings)};
  }

  TorchClass type_;
  bool is_complete_;
  double lr_;
  Settings defaults_;
  std::shared_ptr<optim::Optimizer> library_;
};

}  // namespace

Contract torch_optimizer(const TorchClass& type, Supports supports, GroupOptions group_options) {
  if (supports.algorithms.size() != 1) {
    throw std::invalid_argument(
        "optimizer: a class is not told which algorithm to follow, so it must declare exactly one");
  }
  const auto probe = type.make_options(1);
  for (const Option option : options_of(supports.algorithms.front())) {
    if (!type.set({option, 1}, *probe)) supports.fixed_options.push_back(option);
  }
  const auto make = [=](Algorithm algorithm, const Options& defaults,
                        const std::vector<TensorGroup>& groups) {
    return std::make_unique<Adapter>(type, group_options, algorithm, defaults, groups);
  };
  return optimizer(make, supports);
}

}  // namespace sf::optimization::detail
