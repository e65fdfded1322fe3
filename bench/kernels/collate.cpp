#include <fmt/format.h>

#include <shapefuzz/aten.h>

#include "bench/kernels/checked.h"
#include "fuzz/engine/random.h"
#include "fuzz/store/typed.h"
#include "properties/collate/generator.h"
#include "properties/collate/reference.h"
#include "targets/collate/aten.h"

namespace sf::collation {
namespace {

struct Workload {
  const char* dtype;
  int64_t samples;
  int64_t shortest;
  int64_t longest;
  /// The axes after the first, as in JSON.
  const char* trailing;
};

Batch make_batch(const Workload& workload) {
  engine::Random random(0);
  std::string samples;
  for (int64_t row = 0; row < workload.samples; ++row) {
    samples += fmt::format(R"({}{{"shape": [{}{}], "values": {{"fill": "uniform", "seed": {}}}}})",
                           row == 0 ? "" : ",", random.between(workload.shortest, workload.longest),
                           workload.trailing, row);
  }
  return store::typed_input([](Source& src) { return draw_batch(src, {}); },
                            fmt::format(R"({{"fields": [{{"dtype": "{}", "samples": [{}]}}]}})",
                                        workload.dtype, samples));
}

void collate_aten(benchmark::State& state, const Workload& workload) {
  const Batch batch = make_batch(workload);
  Staging staging;
  const std::vector<at::Tensor> samples = staging.tensors(column(batch, ""));
  const auto pad = [&] { return aten::pad(samples, 0, {}); };
  const auto check = [&] {
    expect_equal("padded", to_array(pad().data),
                 reference_collate(batch, Ragged::any_axis).at("").data);
  };
  bench::check_then_time(state, check, pad);
}

BENCHMARK_CAPTURE(collate_aten, tokens, Workload{"i64", 256, 8, 128, ""})
    ->Name("collate/aten/256_token_rows");
BENCHMARK_CAPTURE(collate_aten, clips, Workload{"f32", 32, 200, 1600, ", 80"})
    ->Name("collate/aten/32_clips");

}  // namespace
}  // namespace sf::collation
