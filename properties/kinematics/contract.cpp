#include "properties/kinematics/contract.h"

#include <algorithm>
#include <stdexcept>

#include <shapefuzz/expect.h>

#include "properties/kinematics/accuracy.h"
#include "properties/kinematics/arguments.h"
#include "properties/kinematics/generator.h"
#include "properties/kinematics/gradients.h"
#include "properties/kinematics/invariance.h"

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

template <class Input, auto draw_input>
Differentiated<Input> draw_differentiated(Source& src, Supports supports) {
  supports.dtypes = {f64};
  return {.input = draw_input(src, supports), .argument = src.choice("argument", names_of<Input>)};
}

template <class Input, auto draw_input, int64_t result_rank>
Backward<Input> draw_backward(Source& src, const Supports& supports) {
  return {{.input = draw_input(src, supports), .argument = src.choice("argument", names_of<Input>)},
          src.layout("incoming", result_rank, Overlap::yes)};
}

struct Builder {
  template <class Draw, class Check>
  void add(const char* name, Draw draw, Check check, int64_t cost = 1) {
    const auto generate = [draw, supports = target.supports](Source& src) {
      return draw(src, supports);
    };
    contract.add(name, generate, check, target, cost);
  }
  template <class Draw, class Check>
  void add_on_device(const char* name, Draw draw, Check check) {
    add(name, draw, check, /*cost=*/2);
    contract.properties.back().needs_device = true;
  }
  /// Differences in float32 are too coarse to judge a gradient by.
  bool has_float64() const { return std::ranges::count(target.supports.dtypes, f64) > 0; }

  const Target& target;
  Contract contract;
};

void add_ik(Builder& to) {
  to.add("matches_reference", draw_ik_input, ik_matches_reference);
  to.add_on_device("matches_cpu", draw_ik_input, ik_matches_cpu);
  to.add("best_fit", draw_ik_input, best_fit);
  to.add("round_trip", draw_reachable, round_trip);
  to.add("proper_rotations", draw_ik_input, proper_rotations, /*cost=*/2);
  to.add("global_rotation", draw_turned, global_rotation, /*cost=*/2);
  to.add("renumbering", draw_renumbered, renumbering, /*cost=*/2);
  to.add("batch_independent", draw_one_row, batch_independent, /*cost=*/2);
  if (to.target.supports.layouts)
    to.add("layout_independent", draw_ik_input, layout_independent, /*cost=*/2);
  to.add("inputs_unchanged", draw_ik_input, inputs_unchanged<IkInput>, /*cost=*/2);
  to.add("refuses_invalid", draw_invalid<draw_ik_input>, refuses_invalid<IkInput>);
  if (!to.target.ik_gradients || !to.target.supports.differentiable) return;
  to.add("finite_gradients", draw_ik_input, finite_gradients, /*cost=*/4);
  if (to.has_float64()) {
    to.add("gradient_matches", draw_differentiated<IkInput, draw_ik_input>, ik_gradient_matches,
           /*cost=*/8);
    to.add("backward_matches", draw_backward<IkInput, draw_ik_input, 4>, ik_backward_matches,
           /*cost=*/8);
  }
}

void add_fk(Builder& to) {
  to.add("fk_matches_reference", draw_fk_input, fk_matches_reference);
  to.add_on_device("fk_matches_cpu", draw_fk_input, fk_matches_cpu);
  to.add("fk_inputs_unchanged", draw_fk_input, inputs_unchanged<FkInput>);
  to.add("fk_refuses_invalid", draw_invalid<draw_fk_input>, refuses_invalid<FkInput>);
  if (to.target.fk_gradients && to.target.supports.differentiable && to.has_float64()) {
    to.add("fk_gradient_matches", draw_differentiated<FkInput, draw_fk_input>, fk_gradient_matches,
           /*cost=*/2);
    to.add("fk_backward_matches", draw_backward<FkInput, draw_fk_input, 3>, fk_backward_matches,
           /*cost=*/2);
  }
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
  kinematic::Builder builder{.target = target};
  if (target.ik) add_ik(builder);
  if (target.fk) add_fk(builder);
  return builder.contract;
}

}  // namespace sf
