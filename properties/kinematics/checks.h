// The checks of FK and IK, and how they call a target.
#pragma once

#include "properties/kinematics/generator.h"
#include "properties/kinematics/reference.h"

namespace sf::kinematic {

/// These run the target on copies, and check the shape, dtype and finiteness of its results.
Grid<Mat3> run_ik(const Target& target, const IkInput& input);
FkOutput run_fk(const Target& target, const FkInput& input);

/// "joint 2 (depth 1, 3 children) of row 5"
std::string place(const Tree& tree, int64_t row, int64_t joint);

/// Fails at the wrong joint that is nearest to a root, since those below follow from it.
template <class T>
void expect_near(std::string_view label, const Tree& tree, const Grid<T>& got, const Grid<T>& want,
                 const Grid<double>& bounds);

// accuracy.cpp: one result against geometry.
void fk_matches_reference(const FkInput& input, const Target& target);
/// At every joint whose rotation the input settles.
void ik_matches_reference(const IkInput& input, const Target& target);
/// At every joint, however degenerate, no rotation would bring the bones closer to the pose.
void best_fit(const IkInput& input, const Target& target);
/// FK of IK gives back a reachable pose.
void round_trip(const IkInput& input, const Target& target);
void proper_rotations(const IkInput& input, const Target& target);

struct ContractBuilder {
  /// `draw` takes a Source and what the target supports.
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

  const Target& target;
  Contract contract;
};

// invariance.cpp: two runs that must agree.
void ik_matches_cpu(const IkInput& input, const Target& target);
void fk_matches_cpu(const FkInput& input, const Target& target);
void add_invariance_checks(ContractBuilder& to);

// gradients.cpp
void add_ik_gradient_checks(ContractBuilder& to);
void add_fk_gradient_checks(ContractBuilder& to);

}  // namespace sf::kinematic
