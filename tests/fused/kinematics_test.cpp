#include <ATen/ops/eye.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <vector>

#include <shapefuzz/fused/kinematics.h>

namespace sf::fused {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

at::Tensor points(const std::vector<float>& values) { return at::tensor(values).view({1, -1, 3}); }
at::Tensor identities(int64_t count) { return at::eye(3).expand({1, count, 3, 3}); }
at::Tensor quarter_turn_about_z() { return points({0, -1, 0, 1, 0, 0, 0, 0, 1})[0]; }
float distance(const at::Tensor& a, const at::Tensor& b) {
  return a.sub(b).abs().max().item<float>();
}

/// The rotation of a root whose children are all the other points.
at::Tensor solve_root(const at::Tensor& rest, const at::Tensor& pose,
                      const std::vector<float>& twist = {1, 0}) {
  const int64_t joints = rest.size(1);
  std::vector<int64_t> parents(joints, 0);
  parents[0] = -1;
  return ik(parents, rest, pose, at::tensor(twist).expand({1, joints, 2}),
            identities(joints - 1))[0][0];
}

template <class Call>
void expect_refusal(const Call& call, const char* message) {
  EXPECT_THAT(call, ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
}

TEST(FusedKinematics, FkCarriesATurnDownTheChain) {
  const auto [positions, orientations] = fk({-1, 0, 1}, points({1, 0, 0, 2, 0, 0, 4, 0, 0}),
                                            quarter_turn_about_z().expand({1, 3, 3, 3}));
  EXPECT_EQ(distance(positions, points({1, 0, 0, 1, 1, 0, -1, 1, 0})), 0);
  EXPECT_EQ(distance(orientations[0][2], quarter_turn_about_z().t()), 0);
}

TEST(FusedKinematics, TwistsBeforeItSwings) {
  const at::Tensor got = solve_root(points({0, 0, 0, 1, 0, 0}), points({0, 0, 0, 0, 2, 0}), {0, 3});
  EXPECT_LT(distance(got, points({0, 0, 1, 1, 0, 0, 0, 1, 0})[0]), 1e-6);
}

TEST(FusedKinematics, AMirroredPoseGivesUpItsShortestBone) {
  const at::Tensor got = solve_root(points({0, 0, 0, 3, 0, 0, 0, 2, 0, 0, 0, 1}),
                                    points({0, 0, 0, -3, 0, 0, 0, 2, 0, 0, 0, 1}));
  EXPECT_LT(distance(got, points({-1, 0, 0, 0, 1, 0, 0, 0, -1})[0]), 1e-6);
}

// The singular values are 1 and 1e-5, so M^T M would lose the second in float32.
TEST(FusedKinematics, AShortBoneSettlesTheFit) {
  const at::Tensor rest = points({0, 0, 0, 0.6, 0.8, 0, 0, 0, 0.003});
  const at::Tensor turn = points({0, 0, 1, 1, 0, 0, 0, 1, 0})[0];
  EXPECT_LT(distance(solve_root(rest, rest.matmul(turn.t())), turn), 1e-2);
}

TEST(FusedKinematics, WhatNothingSettlesDoesNotTurn) {
  const at::Tensor collinear = points({0, 0, 0, 1, 2, 3, -2, -4, -6});
  EXPECT_LT(distance(solve_root(collinear, collinear), at::eye(3)), 1e-6);
  EXPECT_LT(distance(solve_root(collinear, at::zeros({1, 3, 3})), at::eye(3)), 1e-6);
  const at::Tensor no_bone = at::zeros({1, 2, 3});
  EXPECT_LT(distance(solve_root(no_bone, no_bone, {0, 0}), at::eye(3)), 1e-6);
}

TEST(FusedKinematics, BonesMayHaveAnyLength) {
  for (const int64_t joints : {2, 3}) {
    for (const double scale : {1e-40, 1e-25, 1e25, 1e37}) {
      const at::Tensor rest = points({0, 0, 0, 1, 0, 0, 0, 2, 0}).narrow(1, 0, joints).mul(scale);
      const at::Tensor got = solve_root(rest, rest.matmul(quarter_turn_about_z().t()));
      EXPECT_LT(distance(got, quarter_turn_about_z()), 1e-6) << joints << " joints at " << scale;
    }
  }
}

TEST(FusedKinematics, NeverHidesANanOrAnInfinity) {
  for (const int64_t joints : {2, 4}) {
    const at::Tensor good = points({0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3}).narrow(1, 0, joints);
    for (const float value : {NAN, INFINITY}) {
      for (int64_t place = 0; place < good.numel(); ++place) {
        const at::Tensor bad = good.clone();
        bad.view(-1)[place] = value;
        EXPECT_TRUE(solve_root(bad, good).isnan().any().item<bool>()) << "rest " << place;
        EXPECT_TRUE(solve_root(good, bad).isnan().any().item<bool>()) << "pose " << place;
      }
    }
  }
}

TEST(FusedKinematics, TakesAChainLongerThanAnyThatIsGenerated) {
  constexpr int64_t joints = 100'000;
  std::vector<int64_t> parents(joints);
  std::iota(parents.begin(), parents.end(), -1);
  const at::Tensor rest = points({1, 0, 0}).expand({1, joints, 3}).cumsum(1);
  const at::Tensor pose = rest.matmul(quarter_turn_about_z().t());
  const at::Tensor twist = at::tensor({1.0F, 0.0F}).expand({1, joints, 2});
  const at::Tensor rotations = ik(parents, rest, pose, twist, identities(1));
  EXPECT_LT(distance(rotations[0][0], quarter_turn_about_z()), 1e-6);
  EXPECT_LT(distance(rotations.narrow(1, 1, joints - 1), at::eye(3)), 1e-6);
}

TEST(FusedKinematics, RefusalsNameTheCause) {
  const at::Tensor rest = at::zeros({1, 3, 3});
  const at::Tensor twist = at::zeros({1, 3, 2});
  expect_refusal([&] { ik({-1, 0, 0}, rest, rest, twist, identities(1)); },
                 "ik: leaf_rot has shape [1,1,3,3] but must have [1,2,3,3]");
  expect_refusal([&] { ik({-1, 0, 0}, rest, rest.to(at::kDouble), twist, identities(2)); },
                 "ik: pose is f64 but must be f32");
  expect_refusal([&] { ik({-1, 0, 0}, rest, rest, {}, identities(2)); }, "ik: twist is missing");
  expect_refusal([&] { fk({-1, 0}, rest, identities(2)); },
                 "fk: rest has shape [1,3,3] but must have [B,2,3]");
  expect_refusal([&] { fk({-1, 0, 0}, rest.to(at::kHalf), identities(3)); },
                 "rest is f16 but must be f32 or f64");
  expect_refusal([&] { fk({-1, 2, 1}, rest, identities(3)); }, "2 of 3 joints lead to no root");
  expect_refusal([&] { fk({-1, 0, 3}, rest, identities(3)); }, "joint 2 has parent 3");
  expect_refusal([&] { fk({}, rest, identities(3)); }, "parents has 0 joints");
}

TEST(FusedKinematics, RefusesToDropAGradient) {
  for (size_t followed = 0; followed < 4; ++followed) {
    const std::vector<at::Tensor> in = {at::zeros({1, 1, 3}), at::zeros({1, 1, 3}),
                                        at::zeros({1, 1, 2}), identities(1).clone()};
    in[followed].set_requires_grad(true);
    const auto solve = [&] { return ik({-1}, in[0], in[1], in[2], in[3]); };
    expect_refusal(solve, "requires a gradient");
    if (followed == 0 || followed == 3) {
      expect_refusal([&] { fk({-1}, in[0], in[3]); }, "requires a gradient");
    }
    const c10::AutoGradMode no_grad(false);
    EXPECT_EQ(distance(solve(), identities(1)), 0);
  }
}

}  // namespace
}  // namespace sf::fused
