#include <gmock/gmock.h>

#include <algorithm>

#include <shapefuzz/expect.h>

#include "fuzz/corpus/typed.h"
#include "properties/kinematics/checks.h"
#include "properties/kinematics/generator.h"
#include "properties/kinematics/reference.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

namespace sf::kinematic {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Mat3 quarter_turn_about_z = {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}};
constexpr Mat3 quarter_turn_about_x = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};

template <class T>
Grid<T> one_row(const std::vector<T>& values) {
  Grid<T> grid(1, std::ssize(values));
  std::ranges::copy(values, grid.begin());
  return grid;
}

/// Every joint has the same twist, and the leaves do not turn.
IkInput ik_input(const Parents& parents, const std::vector<Vec3>& rest,
                 const std::vector<Vec3>& pose, Angle twist = {}) {
  return {.parents = parents,
          .rest = one_row(rest).to_array(f64),
          .pose = one_row(pose).to_array(f64),
          .twist = one_row(std::vector(parents.size(), twist)).to_array(f64),
          .leaf_rot = Grid<Mat3>(1, std::ssize(Tree(parents).leaves)).to_array(f64)};
}

Solution solve_root(const IkInput& input) { return reference_ik(Problem(input))(0, 0); }

MATCHER_P(is_rotation, want, "") {
  *result_listener << "is " << rounded_string(arg);
  return distance(arg, want) < 1e-14;
}

TEST(KinematicsReference, FkFollowsAChainThatIsNumberedBackwards) {
  const Posed posed =
      reference_fk(Tree({1, 2, -1}), one_row<Vec3>({{2, 3, 0}, {2, 0, 0}, {1, 0, 0}}),
                   one_row<Mat3>({{}, quarter_turn_about_x, quarter_turn_about_z}));
  EXPECT_EQ(values_string(posed.positions.to_array(f64)), "[[[1, 1, 3], [1, 1, 0], [1, 0, 0]]]");
  EXPECT_THAT(posed.orientations(0, 0), is_rotation(Mat3{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}));
}

TEST(KinematicsReference, TwistsAboutTheRestBoneAndThenSwings) {
  const IkInput input = ik_input({-1, 0}, {{}, {2, 0, 0}}, {{}, {0, 5, 0}}, {.cos = 0, .sin = 3});
  EXPECT_THAT(solve_root(input).rotation, is_rotation(Mat3{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}));
}

TEST(KinematicsReference, GivesRotationsInTheParentsFrame) {
  const Grid<Solution> solutions = reference_ik(
      Problem(ik_input({-1, 0, 1}, {{}, {1, 0, 0}, {2, 0, 0}}, {{}, {0, 1, 0}, {0, 2, 0}})));
  EXPECT_THAT(solutions(0, 0).rotation, is_rotation(quarter_turn_about_z));
  EXPECT_THAT(solutions(0, 1).rotation, is_rotation(Mat3{}));
}

TEST(KinematicsReference, FitsAMirroredPoseByGivingUpTheShortestBone) {
  const Solution root = solve_root(ik_input({-1, 0, 0, 0}, {{}, {3, 0, 0}, {0, 2, 0}, {0, 0, 1}},
                                            {{}, {-3, 0, 0}, {0, 2, 0}, {0, 0, 1}}));
  EXPECT_THAT(root.rotation, is_rotation(Mat3{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}));
  EXPECT_DOUBLE_EQ(root.stiffness, 4 - 1);
}

TEST(KinematicsReference, ReversesABoneByAHalfTurnThatIsNotSettled) {
  const Solution root = solve_root(ik_input({-1, 0}, {{}, {0, 0, 1}}, {{}, {0, 0, -1}}));
  EXPECT_EQ((root.rotation * Vec3{0, 0, 1}), (Vec3{0, 0, -1}));
  EXPECT_EQ(determinant(root.rotation), 1);
  EXPECT_EQ(root.stiffness, 0);
}

Target answering(const std::vector<Mat3>& rotations) {
  return {.ik = [=](const IkInput&) { return one_row(rotations).to_array(f64); }};
}

TEST(KinematicsContract, TakesAnyHalfTurnForAReversedBoneButNotTheIdentity) {
  const IkInput input = ik_input({-1, 0}, {{}, {1, 0, 0}}, {{}, {-1, 0, 0}});
  for (const Vec3 axis : {Vec3{0, 1, 0}, Vec3{0, 3, 4}}) {
    const Target target = answering({from_quaternion(0, axis), {}});
    for (const auto check : {ik_matches_reference, best_fit, round_trip, proper_rotations}) {
      EXPECT_NO_THROW(check(input, target));
    }
  }
  EXPECT_THROW(best_fit(input, answering({{}, {}})), Mismatch);
  EXPECT_THROW(round_trip(input, answering({{}, {}})), Mismatch);
}

TEST(KinematicsContract, RejectsAReflectionThatReachesThePose) {
  const std::vector<Vec3> flat = {{}, {1, 0, 0}, {0, 1, 0}};
  const IkInput input = ik_input({-1, 0, 0}, flat, flat);
  const Target target = answering({{.z = {0, 0, -1}}, {}, {}});
  EXPECT_NO_THROW(round_trip(input, target));
  EXPECT_THROW(proper_rotations(input, target), Mismatch);
  EXPECT_THROW(ik_matches_reference(input, target), Mismatch);
}

IkInput typed_input(std::string_view text) {
  return runner::typed_input([](Source& src) { return draw_ik_input(src, {}); }, text);
}

TEST(KinematicsGenerator, MakesAWellConditionedTreeFromParentsAlone) {
  const IkInput input =
      typed_input(R"({"batch": 1, "joints": [{}, {"parent": 0}, {"parent": 0}]})");
  EXPECT_THAT(input.parents, ElementsAre(-1, 0, 0));
  EXPECT_EQ(values_string(input.rest), "[[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]");
  const Problem problem(input);
  EXPECT_LT(accumulated_errors(problem, reference_ik(problem))(0, 0), 1e-4);
}

TEST(KinematicsGenerator, KnowsTheLeavesOfBothSkeletons) {
  EXPECT_THAT(Tree(typed_input(R"({"preset": "body24"})").parents).leaves,
              ElementsAre(10, 11, 15, 22, 23));
  EXPECT_THAT(Tree(typed_input(R"({"preset": "body29"})").parents).leaves,
              ElementsAre(24, 25, 26, 27, 28));
}

TEST(KinematicsGenerator, DrawsEveryFeature) {
  EXPECT_THAT(test::never_drawn("kinematics/aten/matches_reference", {"chain",
                                                                      "star",
                                                                      "forest",
                                                                      "child_first",
                                                                      "preset=body24",
                                                                      "preset=body29",
                                                                      "zero_bone",
                                                                      "zero_joint",
                                                                      "identity",
                                                                      "half_turn",
                                                                      "parallel",
                                                                      "antiparallel",
                                                                      "coplanar",
                                                                      "collinear",
                                                                      "batch_3",
                                                                      "empty_batch",
                                                                      "shared_rest",
                                                                      "one_odd_row",
                                                                      "view",
                                                                      "distortion.kind=mirrored",
                                                                      "distortion.kind=zeroed",
                                                                      "distortion.kind=noisy",
                                                                      "scale=large",
                                                                      "scale=small",
                                                                      "dtype=f64"}),
              IsEmpty());
  EXPECT_THAT(test::never_drawn("kinematics/aten/refuses_invalid",
                                {"cycle", "flaw=size_1", "flaw=fewer_axes", "flaw=more_axes",
                                 "flaw=stray_parent", "flaw=extra_joint"}),
              IsEmpty());
}

const char* const one_deepest_leaf =
    R"({"joints": [{}, {"parent": 0}, {"parent": 0}, {"parent": 1}]})";
const char* const two_deepest_leaves =
    R"({"joints": [{}, {"parent": 0}, {"parent": 0}, {"parent": 1}, {"parent": 1}]})";

SHAPEFUZZ_SEEDED_SUITE(KinematicsReportedSearch, 20);

TEST_P(KinematicsReportedSearch, ShrinksToTheTwoSmallestTrees) {
  auto findings = test::findings_of("kinematics/reported", GetParam());
  ASSERT_EQ(findings.size(), 2);
  std::ranges::sort(findings, {}, [](const json& one) { return one["case"]["joints"].size(); });
  EXPECT_EQ(findings[0]["case"], json::parse(one_deepest_leaf));
  EXPECT_EQ(findings[1]["case"], json::parse(two_deepest_leaves));
  EXPECT_THAT(findings[1]["message"], HasSubstr("must match the size of tensor b (3)"));
}

TEST(KinematicsReported, ANamedSkeletonShrinksJointByJoint) {
  const test::Sandbox sandbox;
  const std::string file = sandbox.write("body.json", R"({"format": 1,
      "property": "kinematics/reported/round_trip", "case": {"batch": 32, "preset": "body24"}})");
  const auto findings =
      sandbox.run("shapefuzz", {"shrink", file, "--no-explain", "--corpus", "empty", "--json", "-"})
          .findings();
  ASSERT_FALSE(findings.empty());
  EXPECT_EQ(findings[0]["case"], json::parse(two_deepest_leaves));
}

}  // namespace
}  // namespace sf::kinematic
