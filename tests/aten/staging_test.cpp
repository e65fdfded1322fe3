#include <ATen/Context.h>
#include <gtest/gtest.h>

#include <numeric>

#include <shapefuzz/aten.h>
#include <shapefuzz/expect.h>

#include "fuzz/aten/aten_backend.h"

namespace sf {
namespace {

Array strided_ramp(DType dtype) {
  std::vector<int64_t> values(24);
  std::iota(values.begin(), values.end(), 0);
  return Array::from_integers(dtype, {2, 3, 4}, values)
      .copy({.order = {2, 0, 1}, .step = {{.axis = 1, .by = 2}}, .offset = 5});
}

/// Viewing the host's memory, and working on copies as a GPU does: on the CPU, and on a GPU if
/// there is one.
std::vector<Staging> stagings() {
  std::vector<Staging> all = {Staging(), Staging(at::kCPU)};
  if (at::hasCUDA()) all.emplace_back(at::kCUDA);
  return all;
}

TEST(Staging, KeepsDtypeStridesOffsetAndValues) {
  for (const DType dtype : {boolean, u8, i8, i16, i32, i64, f16, bf16, f32, f64}) {
    for (Staging& staging : stagings()) {
      const Array array = strided_ramp(dtype);
      const at::Tensor tensor = staging.tensor(array);
      EXPECT_EQ(tensor.strides().vec(), array.strides());
      EXPECT_EQ(tensor.storage_offset(), 5);
      EXPECT_EQ(to_array(tensor).dtype(), dtype);
      EXPECT_EQ(to_array(tensor.to(at::kDouble)).reals(), array.reals()) << name_of(dtype);
    }
  }
}

TEST(Staging, ViewsOfOneStorageStayAliasedAndWritesComeBack) {
  for (Staging& staging : stagings()) {
    const Array array = strided_ramp(f32);
    const at::Tensor whole = staging.tensor(array);
    staging.tensor(array[1]).fill_(-1);
    EXPECT_EQ(whole[1][2][3].item<float>(), -1);
    staging.write_back();
    EXPECT_EQ(array.reals()[11], 11);
    EXPECT_EQ(array.reals()[12], -1);
  }
}

TEST(Staging, ATensorIsALeafOfItsOwn) {
  for (Staging& staging : stagings()) {
    const Array array = strided_ramp(f32);
    const at::Tensor first = staging.tensor(array[0]).set_requires_grad(true);
    const at::Tensor second = staging.tensor(array[1]);
    first.sum().backward();
    EXPECT_EQ(to_array(first.grad()).reals(), std::vector<double>(12, 1));
    EXPECT_FALSE(second.requires_grad());
  }
}

TEST(HalfPrecision, AgreesWithLibTorchOnEveryValueAndEveryTie) {
  for (const DType dtype : {f16, bf16}) {
    const Array all(dtype, {1 << 16});
    std::iota(reinterpret_cast<uint16_t*>(all.data()),
              reinterpret_cast<uint16_t*>(all.data()) + (1 << 16), 0);
    const at::Tensor wide = Staging().tensor(all).to(at::kDouble);
    EXPECT_NO_THROW(expect_equal("widened", all, to_array(wide)));
    const at::Tensor ties = wide.slice(0, 1).add(wide.slice(0, 0, -1)).div(2).to(at::kFloat);
    EXPECT_NO_THROW(expect_equal("narrowed", to_array(ties).to(dtype),
                                 to_array(ties.to(to_scalar_type(dtype)))));
  }
}

TEST(Refusal, IsAnOrdinaryExceptionAndNeverAnInternalOne) {
  runner::set_backend(aten::backend());
  const at::Tensor tensor = Staging().tensor(strided_ramp(f32));
  EXPECT_TRUE(refuses([&] { tensor.add(tensor.transpose(0, 1)); }));
  EXPECT_FALSE(refuses([&] { tensor.add(tensor); }));
  EXPECT_THROW(refuses([] { TORCH_INTERNAL_ASSERT(false); }), c10::Error);
  EXPECT_THROW(refuses([&] { tensor.grad().add(tensor); }), c10::Error);
  EXPECT_THROW(refuses([&] { tensor.add(tensor.grad()); }), c10::Error);
  EXPECT_THROW(refuses([&] { tensor.grad().sum(); }), c10::Error);
}

}  // namespace
}  // namespace sf
