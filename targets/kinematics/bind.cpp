#include "targets/kinematics/bind.h"

namespace sf::kinematic {
namespace {

Array to_plain(const at::Tensor& rotations) { return to_array(rotations); }
FkOutput to_plain(const PosedTensors& posed) {
  return {to_array(posed.positions), to_array(posed.orientations)};
}

template <class Function, class Input>
auto run(const Function& function, const Input& input) {
  Staging staging;
  auto result = to_plain(function(stage(input, staging)));
  staging.write_back();
  return result;
}

template <class Function, class Input>
Gradients differentiate(const Function& function, const Input& input, const Array& weights) {
  Staging staging;
  auto staged = stage(input, staging);
  for (const at::Tensor* tensor : tensors_of(staged)) tensor->set_requires_grad(true);
  const at::Tensor result = function(staged);
  if (result.requires_grad()) result.backward(staging.tensor(weights));
  Gradients gradients;
  for (const at::Tensor* tensor : tensors_of(staged)) gradients.push_back(to_array(tensor->grad()));
  return gradients;
}

}  // namespace

FkTensors stage(const FkInput& input, Staging& staging) {
  return {input.parents, staging.tensor(input.rest), staging.tensor(input.rotations)};
}

IkTensors stage(const IkInput& input, Staging& staging) {
  return {input.parents, staging.tensor(input.rest), staging.tensor(input.pose),
          staging.tensor(input.twist), staging.tensor(input.leaf_rot)};
}

Target bind_solver(const Solver& solver, const Supports& supports) {
  Target target{.supports = supports};
  if (solver.ik) target.ik = [=](const IkInput& input) { return run(solver.ik, input); };
  if (solver.fk) target.fk = [=](const FkInput& input) { return run(solver.fk, input); };
  target.ik_gradients = [=](const IkInput& input, const Array& weights) {
    return differentiate(solver.ik, input, weights);
  };
  target.fk_gradients = [=](const FkInput& input, const Array& weights) {
    const auto positions = [&](const FkTensors& staged) { return solver.fk(staged).positions; };
    return differentiate(positions, input, weights);
  };
  return target;
}

}  // namespace sf::kinematic

namespace sf {

Contract kinematics(const kinematic::Solver& solver, const kinematic::Supports& supports) {
  return kinematics(kinematic::bind_solver(solver, supports));
}

Contract kinematics(const kinematic::PlainIk& ik, const kinematic::Supports& supports) {
  const auto unpacked = [=](const kinematic::IkTensors& input) {
    return ik(input.parents, input.rest, input.pose, input.twist, input.leaf_rot);
  };
  return kinematics({.ik = unpacked}, supports);
}

}  // namespace sf
