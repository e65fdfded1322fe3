#include <ATen/ops/arange.h>
#include <ATen/ops/ones.h>
#include <gmock/gmock.h>

#include <shapefuzz/fused/collate.h>

namespace sf::fused {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int64_t> integers_of(const at::Tensor& tensor) {
  const at::Tensor flat = tensor.to(at::kLong).contiguous();
  return {flat.data_ptr<int64_t>(), flat.data_ptr<int64_t>() + flat.numel()};
}

std::string refusal_of(const std::vector<at::Tensor>& samples, const at::Scalar& pad_value = 0,
                       const PadOptions& options = {}) {
  try {
    pad(samples, pad_value, options);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Pad, GivesDataLengthsAndMask) {
  const auto [data, lengths, mask] =
      pad({at::arange(1, 4), at::Tensor(), at::arange(7, 8)}, -1, {.left = true, .multiple = 2});
  EXPECT_THAT(integers_of(data), ElementsAre(-1, 1, 2, 3, -1, -1, -1, -1, -1, -1, -1, 7));
  EXPECT_THAT(integers_of(lengths), ElementsAre(3, 0, 1));
  EXPECT_THAT(integers_of(mask), ElementsAre(0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1));
}

TEST(Pad, ARefusalNamesTheArgumentAndBothShapes) {
  const at::Tensor sample = at::ones({3, 46});
  EXPECT_EQ(refusal_of({sample, sample, at::ones({4, 33})}),
            "pad: sample 2 has shape [4,33] but sample 0 has [3,46]; only axis 0 may vary, unless "
            "any_axis is set");
  EXPECT_EQ(refusal_of({sample, sample.to(at::kHalf)}), "pad: sample 1 is f16 but sample 0 is f32");
  EXPECT_THAT(refusal_of({sample, sample.to(at::kMeta)}), HasSubstr("sample 1 is on meta"));
  EXPECT_THAT(refusal_of({sample.to_sparse()}), HasSubstr("sample 0 is sparse"));
  EXPECT_THAT(refusal_of({sample.to(at::kComplexFloat)}), HasSubstr("no kernel takes"));
  EXPECT_THAT(refusal_of({sample}, 0, {.multiple = 0}), HasSubstr("multiple is 0"));
  EXPECT_EQ(refusal_of({}), "pad: there is no sample");
}

TEST(Pad, RefusesAPadValueThatWouldChange) {
  const at::Tensor bytes = at::ones({1}, at::kByte);
  EXPECT_EQ(refusal_of({bytes}, -1), "pad: pad_value is -1, which u8 cannot hold");
  EXPECT_EQ(refusal_of({bytes}, 0.5), "pad: pad_value is 0.5, which u8 cannot hold");
  EXPECT_THAT(refusal_of({at::ones({1}, at::kHalf)}, -1e9), HasSubstr("f16 cannot hold"));
  EXPECT_EQ(refusal_of({bytes}, 255.0), "accepted");
}

TEST(Pad, GradientsReachTheirOwnSamplesPastAnAbsentOne) {
  const at::Tensor first = at::ones({2}).set_requires_grad(true);
  const at::Tensor last = at::ones({1}).set_requires_grad(true);
  const auto padded = pad({first, at::Tensor(), at::ones({2}), last}, 0, {.left = true});
  padded.data.backward(at::arange(8.0).view({4, 2}));
  EXPECT_THAT(integers_of(first.grad()), ElementsAre(0, 1));
  EXPECT_THAT(integers_of(last.grad()), ElementsAre(7));
}

}  // namespace
}  // namespace sf::fused
