#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_cross.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>
#include <fmt/format.h>

#include <shapefuzz/fused/kinematics.h>

#include "bench/kernels/compiled.h"
#include "bench/kernels/workload.h"
#include "fuzz/corpus/typed.h"
#include "properties/kinematics/checks.h"
#include "properties/kinematics/generator.h"
#include "properties/kinematics/geometry.h"
#include "targets/kinematics/aten.h"
#include "targets/kinematics/bind.h"

namespace sf::kinematic {
namespace {

using Tensors = std::vector<at::Tensor>;

struct Bodies {
  int64_t batch;
  const char* preset = "body24";
  int64_t joints = 24;
};

/// In random poses, and float32.
template <class Input>
Input make_input(Input (*draw)(Source&, const Supports&), const Bodies& bodies) {
  const auto uniform = [](int64_t seed) {
    return fmt::format(R"({{"fill": "uniform", "seed": {}}})", seed);
  };
  std::string joints;
  for (int64_t joint = 0; joint < bodies.joints; ++joint) {
    joints += fmt::format(R"({}{{"bone": {}, "turn": {}}})", joint == 0 ? "" : ",",
                          uniform(2 * joint), uniform((2 * joint) + 1));
  }
  return runner::typed_input(
      [&](Source& src) { return draw(src, {.dtypes = {f32}, .max_batch = bodies.batch}); },
      fmt::format(R"({{"batch": {}, "preset": "{}", "joints": [{}]}})", bodies.batch, bodies.preset,
                  joints));
}

/// Rodrigues' formula. The axis is [B,3,1] and the others [B,1,1].
at::Tensor rotation_about(const at::Tensor& axis, const at::Tensor& cos, const at::Tensor& sin) {
  const Tensors v = axis.split(1, 1);
  const at::Tensor zero = at::zeros_like(cos);
  const at::Tensor skew =
      at::cat({zero, -v[2], v[1], v[2], zero, -v[0], -v[1], v[0], zero}, 1).view({-1, 3, 3});
  return at::eye(3, axis.options()) + sin * skew + (1 - cos) * skew.bmm(skew);
}

at::Tensor aim_bone(const at::Tensor& bone, const at::Tensor& posed, const at::Tensor& twist) {
  const at::Tensor from = bone / bone.norm(2, 1, true);
  const at::Tensor to = posed / posed.norm(2, 1, true);
  const at::Tensor normal = at::linalg_cross(from, to, 1);
  const at::Tensor sin = normal.norm(2, 1, true);
  const Tensors angle = twist.unsqueeze(2).split(1, 1);
  return rotation_about(normal / (sin + 1e-8), (from * to).sum(1, true), sin)
      .bmm(rotation_about(from, angle[0], angle[1]));
}

at::Tensor bone_of(const at::Tensor& positions, int64_t parent, int64_t child) {
  return (positions.select(1, child) - positions.select(1, parent)).unsqueeze(2);
}

/// It does not handle zero or reversed bones, and so does less than the others.
at::Tensor ik_usual(const IkTensors& input) {
  const Tree tree(input.parents);
  const at::Tensor world = at::eye(3, input.rest.options()).expand({input.rest.size(0), 3, 3});
  Tensors rotations(tree.size());
  Tensors orientations(tree.size());
  for (const int64_t joint : tree.top_down) {
    if (tree.children[joint].empty()) {
      rotations[joint] = input.leaf_rot.select(1, tree.leaf_index(joint));
      continue;
    }
    const at::Tensor above = tree.parents[joint] < 0 ? world : orientations[tree.parents[joint]];
    Tensors bones;
    Tensors posed;
    for (const int64_t child : tree.children[joint]) {
      bones.push_back(bone_of(input.rest, joint, child));
      posed.push_back(above.mT().bmm(bone_of(input.pose, joint, child)));
    }
    rotations[joint] = bones.size() == 1
                           ? aim_bone(bones[0], posed[0], input.twist.select(1, joint))
                           : aten::best_rotation(at::cat(posed, 2).bmm(at::cat(bones, 2).mT()));
    orientations[joint] = above.bmm(rotations[joint]);
  }
  return at::stack(rotations, 1);
}

PosedTensors fk_usual(const FkTensors& input) {
  const Tree tree(input.parents);
  Tensors positions = input.rest.unbind(1);
  Tensors orientations = input.rotations.unbind(1);
  for (const int64_t joint : tree.top_down) {
    const int64_t parent = input.parents[joint];
    if (parent < 0) continue;
    const at::Tensor& above = orientations[parent];
    positions[joint] = positions[parent] + above.bmm(bone_of(input.rest, parent, joint)).squeeze(2);
    orientations[joint] = above.bmm(orientations[joint]);
  }
  return {at::stack(positions, 1), at::stack(orientations, 1)};
}

/// Level by level with the batch as the last axis, where products of whole rows beat tiny matmuls.
PosedTensors fk_best(const FkTensors& input) {
  const aten::Hierarchy tree = aten::hierarchy_of(input.parents);
  const auto indices = [&](const aten::Indices& joints) {
    return aten::index_tensor(joints, input.rest.device());
  };
  const at::Tensor rest = input.rest.permute({1, 2, 0}).unsqueeze(2);
  // [J,3,4,B]: each joint's rotation beside its position.
  const at::Tensor local = at::cat({input.rotations.permute({1, 2, 3, 0}), rest}, 2).contiguous();
  const at::Tensor world = local.clone();
  for (size_t depth = 1; depth < tree.levels.size(); ++depth) {
    aten::Indices parent_list;
    for (const int64_t joint : tree.levels[depth]) parent_list.push_back(tree.parents[joint]);
    const at::Tensor level = indices(tree.levels[depth]);
    const at::Tensor parents = indices(parent_list);
    const Tensors above = world.index_select(0, parents).split(1, 2);
    const at::Tensor own = local.index_select(0, level);
    own.select(2, 3).sub_(local.select(2, 3).index_select(0, parents));
    const Tensors rows = own.split(1, 1);
    const at::Tensor product = above[0] * rows[0];
    product.addcmul_(above[1], rows[1]).addcmul_(above[2], rows[2]).narrow(2, 3, 1).add_(above[3]);
    world.index_copy_(0, level, product);
  }
  const at::Tensor posed = world.permute({3, 0, 1, 2});
  return {posed.select(3, 3).contiguous(), posed.narrow(3, 0, 3).contiguous()};
}

at::Tensor ik_fused(const IkTensors& input) {
  return fused::ik(input.parents, input.rest, input.pose, input.twist, input.leaf_rot);
}

PosedTensors fk_fused(const FkTensors& input) {
  const auto [positions, orientations] = fused::fk(input.parents, input.rest, input.rotations);
  return {positions, orientations};
}

bench::Implementations prepare_ik(const Bodies& bodies) {
  const IkInput input = make_input(draw_ik_input, bodies);
  Staging staging;
  const IkTensors tensors = stage(input, staging);
  const auto judge = [=](const Solver& solver) {
    const Target target = bind_solver(solver, {});
    ik_matches_reference(input, target);
    round_trip(input, target);
  };
  const auto entry = [&](at::Tensor (*ik)(const IkTensors&)) -> bench::Entry {
    return {[=] { judge({.ik = ik}); }, [=] { ik(tensors); }};
  };
  const auto judge_compiled = [=](const Tensors& got) {
    judge({.ik = [&](const IkTensors&) { return got.at(0); }});
  };
  return {.fused = entry(ik_fused),
          .usual = entry(ik_usual),
          .best = entry(aten::ik),
          .compiled = bench::compiled_entry("ik",
                                            {bench::tuple_of(tensors.parents), tensors.rest,
                                             tensors.pose, tensors.twist, tensors.leaf_rot},
                                            judge_compiled)};
}

bench::Implementations prepare_fk(const Bodies& bodies) {
  const FkInput input = make_input(draw_fk_input, bodies);
  Staging staging;
  const FkTensors tensors = stage(input, staging);
  const auto judge = [=](const Solver& solver) {
    fk_matches_reference(input, bind_solver(solver, {.orientations = true}));
  };
  const auto entry = [&](PosedTensors (*fk)(const FkTensors&)) -> bench::Entry {
    return {[=] { judge({.fk = fk}); }, [=] { fk(tensors); }};
  };
  const auto judge_compiled = [=](const Tensors& got) {
    judge({.fk = [&](const FkTensors&) { return PosedTensors{got.at(0), got.at(1)}; }});
  };
  return {.bytes = static_cast<int64_t>(2 * (tensors.rest.nbytes() + tensors.rotations.nbytes())),
          .fused = entry(fk_fused),
          .usual = entry(fk_usual),
          .best = entry(fk_best),
          .compiled = bench::compiled_entry(
              "fk", {bench::tuple_of(tensors.parents), tensors.rest, tensors.rotations},
              judge_compiled)};
}

bench::Workload workload(const char* name, bench::Implementations (*prepare)(const Bodies&),
                         int64_t batch, bench::Goals on_cpu, bench::Goals on_gpu) {
  return {fmt::format("kinematics/{}_batch_{}", name, batch),
          "joint by joint",
          "level by level",
          on_cpu,
          on_gpu,
          [=] { return prepare({batch}); }};
}

const bool is_added = bench::add(
    {.workloads = {workload("ik", prepare_ik, 32, {.best = 20}, {.best = 20}),
                   workload("ik", prepare_ik, 4096, {.best = 10}, {.best = 20}),
                   workload("fk", prepare_fk, 32, {}, {}),
                   workload("fk", prepare_fk, 4096, {}, {})},
     .sweeps = {{"kinematics/ik_batch", 512, [](int64_t size) { return prepare_ik({size}).fused; }},
                {"kinematics/ik_joints", 64,
                 [](int64_t size) { return prepare_ik({128, "binary", size}).fused; }},
                {"kinematics/fk_joints", 32,
                 [](int64_t size) { return prepare_fk({128, "chain", size}).fused; }}}});

}  // namespace
}  // namespace sf::kinematic
