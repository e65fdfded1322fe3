#include "properties/kinematics/contract.h"

#include <stdexcept>

#include <shapefuzz/expect.h>

#include "properties/kinematics/checks.h"

namespace sf::kinematic {
namespace {

void call(const Target& target, const IkInput& input) { target.ik(input); }
void call(const Target& target, const FkInput& input) { target.fk(input); }

template <class Input>
void inputs_unchanged(Input input, const Target& target) {
  Input before = with_each(input, [](const Array& array) { return array.clone(); });
  call(target, input);
  for (size_t index = 0; index < names_of<Input>.size(); ++index) {
    expect_unchanged(names_of<Input>[index], *tensors_of(input)[index], *tensors_of(before)[index]);
  }
}

template <class Input>
void refuses_invalid(const Invalid<Input>& invalid, const Target& target) {
  expect_refusal("refusal", invalid.flaw, [&] { call(target, invalid.input); });
}

IkInput draw_reachable(Source& src, Supports supports) {
  supports.unreachable_poses = false;
  return draw_ik_input(src, supports);
}

template <auto draw_input>
auto draw_invalid(Source& src, const Supports& supports) {
  return draw_flaw(src, draw_input(src, supports));
}

void add_ik(ContractBuilder& to) {
  to.add("matches_reference", draw_ik_input, ik_matches_reference);
  to.add_on_device("matches_cpu", draw_ik_input, ik_matches_cpu);
  to.add("best_fit", draw_ik_input, best_fit);
  to.add("round_trip", draw_reachable, round_trip);
  to.add("proper_rotations", draw_ik_input, proper_rotations, /*cost=*/2);
  add_invariance_checks(to);
  to.add("inputs_unchanged", draw_ik_input, inputs_unchanged<IkInput>, /*cost=*/2);
  to.add("refuses_invalid", draw_invalid<draw_ik_input>, refuses_invalid<IkInput>);
  if (to.target.ik_gradients && to.target.supports.differentiable) add_ik_gradient_checks(to);
}

void add_fk(ContractBuilder& to) {
  to.add("fk_matches_reference", draw_fk_input, fk_matches_reference);
  to.add_on_device("fk_matches_cpu", draw_fk_input, fk_matches_cpu);
  to.add("fk_inputs_unchanged", draw_fk_input, inputs_unchanged<FkInput>);
  to.add("fk_refuses_invalid", draw_invalid<draw_fk_input>, refuses_invalid<FkInput>);
  if (to.target.fk_gradients && to.target.supports.differentiable) add_fk_gradient_checks(to);
}

}  // namespace
}  // namespace sf::kinematic

namespace sf {

Contract kinematics(const kinematic::Target& target) {
  if (!target.ik && !target.fk) {
    throw std::invalid_argument("kinematics: there is nothing to check; give ik, fk or both");
  }
  for (const DType dtype : target.supports.dtypes) {
    if (dtype == f32 || dtype == f64) continue;
    throw std::invalid_argument("kinematics: cannot judge rotations in " +
                                std::string(name_of(dtype)) + "; declare f32, f64 or both");
  }
  kinematic::ContractBuilder builder{.target = target};
  if (target.ik) kinematic::add_ik(builder);
  if (target.fk) kinematic::add_fk(builder);
  return builder.contract;
}

}  // namespace sf
