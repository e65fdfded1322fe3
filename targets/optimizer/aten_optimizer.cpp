// Groups, state and checkpoints, for any update.
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <c10/core/GradMode.h>

#include <cstring>
#include <unordered_set>

#include "targets/optimizer/aten.h"

namespace sf::optimization::aten {
namespace {

void validate(const Options& options) {
  using enum Option;
  for (const Option option : {lr, weight_decay, momentum, beta1, beta2, eps, alpha, lr_decay,
                              initial_accumulator_value}) {
    TORCH_CHECK(options.get(option) >= 0, name_of(option), " must not be negative");
  }
  TORCH_CHECK(options.beta1 < 1 && options.beta2 < 1, "beta1 and beta2 must be less than 1");
  TORCH_CHECK(!options.nesterov || (options.momentum > 0 && options.dampening == 0),
              "nesterov needs momentum and no dampening");
}

template <class T>
void write(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void read_into(std::string_view& bytes, void* to, size_t size) {
  TORCH_CHECK(bytes.size() >= size, "load: the checkpoint is cut short");
  if (size > 0) std::memcpy(to, bytes.data(), size);
  bytes.remove_prefix(size);
}

template <class T>
T read(std::string_view& bytes) {
  T value;
  read_into(bytes, &value, sizeof value);
  return value;
}

class GroupedOptimizer final : public Optimizer {
 public:
  GroupedOptimizer(Algorithm algorithm, const Options& defaults, Update update)
      : algorithm_(algorithm), defaults_(defaults), update_(std::move(update)) {
    validate(defaults);
  }

  void add_group(const TensorGroup& tensors) override {
    Group group{.options = defaults_.with(tensors.settings), .memory = tensors.state_memory};
    validate(group.options);
    for (const at::Tensor& parameter : tensors.parameters) {
      TORCH_CHECK(parameter.is_leaf(), "add_group: a parameter is not a leaf");
      const bool is_new = members_.insert(parameter.unsafeGetTensorImpl()).second;
      TORCH_CHECK(is_new, "add_group: a parameter is in the optimizer already");
      group.slots.push_back({.parameter = parameter});
    }
    group.memory.resize(group.slots.size());
    groups_.push_back(std::move(group));
  }

  void set_options(int64_t group, const Settings& settings) override {
    const Options options = groups_.at(group).options.with(settings);
    validate(options);
    groups_[group].options = options;
  }

  void zero_grad(bool set_to_none) override {
    for (const Group& group : groups_) {
      for (const Slot& slot : group.slots) {
        at::Tensor& gradient = slot.parameter.mutable_grad();
        if (set_to_none) {
          gradient.reset();
        } else if (gradient.defined()) {
          gradient.zero_();
        }
      }
    }
  }

  void step() override {
    const c10::AutoGradMode no_grad(false);
    for (Group& group : groups_) {
      std::vector<Slot*> active;
      for (size_t index = 0; index < group.slots.size(); ++index) {
        Slot& slot = group.slots[index];
        if (!slot.parameter.grad().defined()) continue;
        ++slot.steps;
        start_state(group.options, group.memory[index], slot);
        active.push_back(&slot);
      }
      update_(algorithm_, group.options, active);
    }
  }

  std::string save() const override {
    std::string bytes;
    write(bytes, groups_.size());
    for (const Group& group : groups_) {
      write(bytes, group.options);
      write(bytes, group.slots.size());
      for (const Slot& slot : group.slots) save_slot(slot, bytes);
    }
    return bytes;
  }

  void load(const std::string& checkpoint) override {
    std::string_view bytes = checkpoint;
    TORCH_CHECK(read<size_t>(bytes) == groups_.size(), "load: the number of groups differs");
    for (Group& group : groups_) {
      group.options = read<Options>(bytes);
      TORCH_CHECK(read<size_t>(bytes) == group.slots.size(), "load: the size of a group differs");
      for (Slot& slot : group.slots) load_slot(bytes, slot);
    }
  }

 private:
  struct Group {
    Options options;
    std::vector<Slot> slots;
    std::vector<Buffers> memory;
  };

  /// Makes the buffers that the options need now, since an option may be switched on mid-run.
  void start_state(const Options& options, const Buffers& memory, Slot& slot) const {
    const auto start = [&](at::Tensor Buffers::* buffer, double value) {
      if ((slot.state.*buffer).defined()) return;
      const at::Tensor& offered = memory.*buffer;
      slot.state.*buffer =
          (offered.defined() ? offered : at::empty_like(slot.parameter)).fill_(value);
    };
    const bool is_adam = algorithm_ == Algorithm::adam || algorithm_ == Algorithm::adamw;
    slot.momentum_is_new = options.momentum != 0 && !slot.state.momentum.defined();
    if (options.momentum != 0) start(&Buffers::momentum, 0);
    if (is_adam || options.centered) start(&Buffers::average, 0);
    if (is_adam || algorithm_ == Algorithm::rmsprop) start(&Buffers::squares, 0);
    if (algorithm_ == Algorithm::adagrad)
      start(&Buffers::squares, options.initial_accumulator_value);
    if (options.amsgrad) start(&Buffers::peak, 0);
  }

  static void save_slot(const Slot& slot, std::string& bytes) {
    write(bytes, slot.steps);
    for (const at::Tensor* buffer : slot.state.all()) {
      write(bytes, buffer->defined());
      if (!buffer->defined()) continue;
      const at::Tensor dense = buffer->cpu().contiguous();
      write(bytes, dense.nbytes());
      bytes.append(static_cast<const char*>(dense.const_data_ptr()), dense.nbytes());
    }
  }

  static void load_slot(std::string_view& bytes, Slot& slot) {
    const at::Tensor& parameter = slot.parameter;
    slot.steps = read<int64_t>(bytes);
    for (at::Tensor* buffer : slot.state.all()) {
      buffer->reset();
      if (!read<bool>(bytes)) continue;
      const at::Tensor dense = at::empty(parameter.sizes(), parameter.scalar_type());
      TORCH_CHECK(read<size_t>(bytes) == dense.nbytes(), "load: the size of a parameter differs");
      read_into(bytes, dense.mutable_data_ptr(), dense.nbytes());
      *buffer = at::empty_like(parameter).copy_(dense);
    }
  }

  Algorithm algorithm_;
  Options defaults_;
  Update update_;
  std::vector<Group> groups_;
  std::unordered_set<const void*> members_;
};

}  // namespace

MakeOptimizer optimizer_with(const Update& update) {
  return [=](Algorithm algorithm, const Options& defaults, const std::vector<TensorGroup>& groups) {
    auto optimizer = std::make_unique<GroupedOptimizer>(algorithm, defaults, update);
    for (const TensorGroup& group : groups) optimizer->add_group(group);
    return optimizer;
  };
}

}  // namespace sf::optimization::aten
