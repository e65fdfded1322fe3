#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/pad_sequence.h>
#include <ATen/ops/tensor.h>
#include <fmt/format.h>

#include <shapefuzz/aten.h>
#include <shapefuzz/contracts.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/fused/collate.h>

#include "bench/kernels/compiled.h"
#include "bench/kernels/workload.h"
#include "fuzz/corpus/typed.h"
#include "fuzz/engine/random.h"
#include "properties/collate/contract.h"

namespace sf::collation {
namespace {

using Tensors = std::vector<at::Tensor>;

struct Rows {
  const char* dtype;
  int64_t count;
  int64_t shortest;
  int64_t longest;
  /// The axes after the first, as in JSON.
  const char* trailing = "";
};

Batch make_batch(const Rows& rows) {
  engine::Random random(0);
  std::string samples;
  for (int64_t row = 0; row < rows.count; ++row) {
    const int64_t length = row == 0 ? rows.longest : random.between(rows.shortest, rows.longest);
    samples += fmt::format(R"({}{{"shape": [{}{}], "values": {{"fill": "uniform", "seed": {}}}}})",
                           row == 0 ? "" : ",", length, rows.trailing, row);
  }
  return runner::typed_input(
      [](Source& src) { return draw_batch(src, {}); },
      fmt::format(R"({{"fields": [{{"dtype": "{}", "samples": [{}]}}]}})", rows.dtype, samples));
}

PaddedTensors pad_fused(const Tensors& samples) {
  const auto [data, lengths, mask] = fused::pad(samples);
  return {data, lengths, mask};
}

/// It makes no lengths and no mask, and so does less than the others.
PaddedTensors pad_usual(const Tensors& samples) {
  return {.data = at::pad_sequence(samples, /*batch_first=*/true)};
}

/// One `cat` of the samples and the zeros between them, in place of a copy for each row.
PaddedTensors pad_best(const Tensors& samples) {
  std::vector<int64_t> sizes;
  sizes.reserve(samples.size());
  for (const at::Tensor& sample : samples) sizes.push_back(sample.size(0));
  std::vector<int64_t> shape = samples[0].sizes().vec();
  const int64_t longest = shape[0] = std::ranges::max(sizes);
  const at::Tensor zeros = samples[0].new_zeros(shape);
  Tensors gaps(longest + 1);
  Tensors pieces;
  for (const at::Tensor& sample : samples) {
    const int64_t gap = longest - sample.size(0);
    if (!gaps[gap].defined()) gaps[gap] = zeros.slice(0, 0, gap);
    pieces.insert(pieces.end(), {sample, gaps[gap]});
  }
  shape.insert(shape.begin(), std::ssize(samples));
  const at::Tensor lengths = at::tensor(sizes, zeros.options().dtype(at::kLong));
  return {at::cat(pieces).view(shape), lengths,
          at::arange(longest, lengths.options()).lt(lengths.unsqueeze(1))};
}

bench::Implementations prepare(const Rows& rows) {
  const Batch batch = make_batch(rows);
  const Padded want = reference_collate(batch, Ragged::first_axis).at("");
  const Tensors samples = Staging().tensors(column(batch, ""));
  const auto judge = [=](const PaddedTensors& got, bool has_mask) {
    expect_equal("padded", to_array(got.data), want.data);
    if (!has_mask) return;
    expect_equal("lengths", to_array(got.lengths), want.lengths);
    expect_equal("mask", to_array(got.mask), want.mask);
  };
  const auto entry = [&](PaddedTensors (*pad)(const Tensors&)) -> bench::Entry {
    return {[=] { judge(pad(samples), pad != pad_usual); }, [=] { pad(samples); }};
  };
  const auto judge_compiled = [=](const Tensors& got) {
    judge({got.at(0), got.at(1), got.at(2)}, /*has_mask=*/true);
  };
  const at::Tensor output = Staging().tensor(want.data);
  const at::Tensor duplicate = output.new_zeros(output.sizes());
  const auto copy = [=] { return duplicate.copy_(output); };
  int64_t bytes = static_cast<int64_t>(output.nbytes()) + want.mask.numel();
  for (const at::Tensor& sample : samples) bytes += static_cast<int64_t>(sample.nbytes());
  return {.bytes = bytes,
          .fused = entry(pad_fused),
          .usual = entry(pad_usual),
          .best = entry(pad_best),
          .compiled = bench::compiled_entry("pad", {bench::tuple_of(samples)}, judge_compiled),
          .copy = {[=] { expect_equal("copy", to_array(copy()), want.data); }, copy}};
}

bench::Workload workload(const char* name, Rows rows, bench::Goals on_cpu, bench::Goals on_gpu) {
  return {name, "pad_sequence", "one cat", on_cpu, on_gpu, [=] { return prepare(rows); }};
}

/// A GPU pads the 26 MB of 32 clips in about the time of a launch. These move 16 times as much.
bench::Workload wide_clips() {
  bench::Workload wide =
      workload("collate/32_wide_clips", {"f32", 32, 200, 1600, ", 1280"}, {}, {.bandwidth = 0.8});
  wide.is_for_gpu = true;
  return wide;
}

const bool is_added = bench::add(
    {.workloads = {workload("collate/256_token_rows", {"i64", 256, 8, 128}, {.usual = 10}, {}),
                   workload("collate/32_clips", {"f32", 32, 200, 1600, ", 80"}, {.copy = 1 / 1.25},
                            {}),
                   wide_clips()},
     .sweeps = {{"collate/length", 1024,
                 [](int64_t size) { return prepare({"i32", 16, size / 2, size}).fused; }},
                {"collate/samples", 256,
                 [](int64_t size) { return prepare({"i32", size, 8, 64}).fused; }}}});

}  // namespace
}  // namespace sf::collation
