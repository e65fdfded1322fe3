#include <fmt/format.h>

#include "bench/kernels/checked.h"
#include "fuzz/store/typed.h"
#include "properties/kinematics/accuracy.h"
#include "properties/kinematics/generator.h"
#include "targets/kinematics/aten.h"

namespace sf::kinematic {
namespace {

/// The 24-joint skeleton in random poses.
IkInput make_bodies(int64_t batch) {
  const auto uniform = [](int seed) {
    return fmt::format(R"({{"fill": "uniform", "seed": {}}})", seed);
  };
  std::string joints;
  for (int joint = 0; joint < 24; ++joint) {
    joints += fmt::format(R"({}{{"bone": {}, "turn": {}}})", joint == 0 ? "" : ",",
                          uniform(2 * joint), uniform((2 * joint) + 1));
  }
  return store::typed_input(
      [&](Source& src) { return draw_ik_input(src, {.max_batch = batch}); },
      fmt::format(R"({{"batch": {}, "preset": "body24", "joints": [{}]}})", batch, joints));
}

void ik_aten(benchmark::State& state, int64_t batch) {
  const IkInput input = make_bodies(batch);
  Staging staging;
  const IkTensors tensors = stage(input, staging);
  const auto check = [&] {
    const Target target = bind_solver({.ik = aten::ik}, aten::supports());
    ik_matches_reference(input, target);
    round_trip(input, target);
  };
  bench::check_then_time(state, check, [&] { return aten::ik(tensors); });
}

BENCHMARK_CAPTURE(ik_aten, small, 32)->Name("kinematics/aten/24_joints_batch_32");
BENCHMARK_CAPTURE(ik_aten, large, 4096)->Name("kinematics/aten/24_joints_batch_4096");

}  // namespace
}  // namespace sf::kinematic
