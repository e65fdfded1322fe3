// The four contracts, for functions of tensors:
//
//     SHAPEFUZZ_TARGET("collate/mine", sf::collate(my_collate));
//
// Each has a plain form, for a function with the commonest arguments, and a full form, for one that
// takes options. Each throws std::invalid_argument if `supports` does not suit the function.
#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <shapefuzz/collate.h>
#include <shapefuzz/kinematics.h>
#include <shapefuzz/optimizer.h>
#include <shapefuzz/property.h>
#include <shapefuzz/segmentation.h>
#include <shapefuzz/torch_optim.h>

namespace sf {

namespace collation {

using TensorSample = SampleOf<at::Tensor>;
using PaddedTensors = PaddedOf<at::Tensor>;
/// By the key of each field.
using CollatedTensors = std::map<std::string, PaddedTensors>;

/// Samples with fields, and how to pad them.
struct TensorBatch {
  Structure structure = Structure::tensor;
  std::vector<TensorSample> samples;
  std::map<std::string, at::Scalar> pad_values;
  Padding padding;
};

using PadPlainly = std::function<at::Tensor(const std::vector<at::Tensor>& samples)>;
using PadAndMeasure = std::function<PaddedTensors(const std::vector<at::Tensor>& samples)>;
using PadTensors = std::function<PaddedTensors(const std::vector<at::Tensor>& samples,
                                               const at::Scalar& pad, const Padding&)>;
using CollateSamples = std::function<CollatedTensors(const TensorBatch&)>;

}  // namespace collation

/// For a function that pads with zeros on the right, and returns [N, longest, ...].
Contract collate(const collation::PadPlainly& pad, const collation::Supports& supports = {});
/// The same, if it also returns the lengths or the mask that `supports` declares.
Contract collate(const collation::PadAndMeasure& pad, const collation::Supports& supports = {});
/// For a function that is told the pad value, the side and so on.
Contract collate(const collation::PadTensors& pad, const collation::Supports& supports = {});
/// For a function of samples that may be tuples or dicts.
Contract collate(const collation::CollateSamples& function,
                 const collation::Supports& supports = {});

namespace segment {

using ScoreTensors = ScoresOf<at::Tensor>;

struct MaskTensors {
  at::Tensor pred;
  at::Tensor target;
  /// That of the options, on the masks' device.
  at::Tensor palette;
};

using PlainMetric =
    std::function<at::Tensor(const at::Tensor& pred, const at::Tensor& target, int64_t classes)>;
using Metric = std::function<ScoreTensors(const MaskTensors&, const Options&)>;
using RunningMetric = std::function<ScoreTensors(const std::vector<MaskTensors>&, const Options&)>;

}  // namespace segment

/// For a function that returns one result: the IoU, unless `supports` sets `confusion`, `dice` or
/// `other`. By default both masks are i64 [B,H,W], and the result is [C], with NaN for a class that
/// is in neither.
Contract segmentation(const segment::PlainMetric& metric, const segment::Supports& supports = {});
/// For a function that is told the options. `running` takes a batch in parts, and is left empty for
/// a metric without state.
Contract segmentation(const segment::Metric& metric, const segment::Supports& supports = {},
                      const segment::RunningMetric& running = {});

namespace kinematic {

using FkTensors = FkInputOf<at::Tensor>;
using IkTensors = IkInputOf<at::Tensor>;
using PosedTensors = FkOutputOf<at::Tensor>;

using PlainIk =
    std::function<at::Tensor(const Parents& parents, const at::Tensor& rest, const at::Tensor& pose,
                             const at::Tensor& twist, const at::Tensor& leaf_rot)>;

/// A function that is left empty is not checked.
struct Solver {
  /// Returns the `rotations` of FK.
  std::function<at::Tensor(const IkTensors&)> ik;
  std::function<PosedTensors(const FkTensors&)> fk;
};

}  // namespace kinematic

/// For IK that returns the rotations, [B,J,3,3]. `IkInputOf` describes its arguments.
Contract kinematics(const kinematic::PlainIk& ik, const kinematic::Supports& supports = {});
/// For IK, FK or both.
Contract kinematics(const kinematic::Solver& solver, const kinematic::Supports& supports = {});

namespace optimization {

using Buffers = BuffersOf<at::Tensor>;

struct TensorGroup {
  std::vector<at::Tensor> parameters;
  /// What the group sets for itself. It inherits the rest from the optimizer.
  Settings settings;
  /// Empty, or for each parameter the memory that its state should take, where that is defined.
  std::vector<Buffers> state_memory;
};

/// What the contract asks of an optimizer. It calls only what `Supports` declares.
class Optimizer {
 public:
  virtual ~Optimizer() = default;
  virtual void add_group(const TensorGroup& group) = 0;
  virtual void set_options(int64_t group, const Settings& settings) = 0;
  virtual void zero_grad(bool set_to_none) = 0;
  virtual void step() = 0;
  virtual std::string save() const = 0;
  virtual void load(const std::string& bytes) = 0;
};

using MakeOptimizer = std::function<std::unique_ptr<Optimizer>(Algorithm, const Options& defaults,
                                                               const std::vector<TensorGroup>&)>;

using Loss = std::function<at::Tensor()>;
/// Computes the loss of the parameters, and leaves its gradients in them.
using Backpropagate = std::function<void(const std::vector<at::Tensor>& parameters, const Loss&)>;
/// Calls `backward` on a loss that requires a gradient.
void plain_backward(const std::vector<at::Tensor>& parameters, const Loss& compute_loss);

}  // namespace optimization

/// For any optimizer, behind `optimization::Optimizer`. The plain form, for a class derived from
/// torch::optim::Optimizer, is in shapefuzz/torch_optim.h.
Contract optimizer(const optimization::MakeOptimizer& make, const optimization::Supports& supports,
                   const optimization::Backpropagate& backpropagate = optimization::plain_backward);

}  // namespace sf
