// NVIDIA's own templates, against the standard library. They use most of what a kernel can do.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <mma.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/simt/on_device.cuh"

namespace sf::simt {
namespace {

Values random_numbers(int count) {
  std::mt19937 random(count);
  Values numbers(count);
  for (int64_t& number : numbers) number = static_cast<int64_t>(random() % 1000) - 500;
  return numbers;
}

DEVICE_TEST(Thrust, SortsScansAndReduces) {
  for (const int count : {1, 33, 5000, 30000}) {
    Values want = random_numbers(count);
    const DeviceArray array(Array::from_integers(i32, {count}, want));
    int* data = array.data<int>();
    EXPECT_EQ(thrust::reduce(thrust::device, data, data + count),
              std::reduce(want.begin(), want.end()));
    thrust::inclusive_scan(thrust::device, data, data + count, data);
    std::partial_sum(want.begin(), want.end(), want.begin());
    ASSERT_EQ(array.to_host().integers(), want);
    thrust::sort(thrust::device, data, data + count);
    std::ranges::sort(want);
    ASSERT_EQ(array.to_host().integers(), want);
    EXPECT_EQ(thrust::unique(thrust::device, data, data + count) - data,
              std::ranges::unique(want).begin() - want.begin());
  }
}

DEVICE_TEST(Cub, ABlockSortsAndScans) {
  Values want = random_numbers(96);
  const DeviceArray array(Array::from_integers(i32, {96}, want));
  const int* data = array.data<int>();
  const Values got = by_thread(96, [=] __device__(int i) {
    int keys[1] = {data[i]};
    cub::BlockRadixSort<int, 96, 1>().Sort(keys);
    cub::BlockScan<int, 96>().InclusiveSum(keys[0], keys[0]);
    return keys[0];
  });
  std::ranges::sort(want);
  std::partial_sum(want.begin(), want.end(), want.begin());
  EXPECT_EQ(got, want);
}

DEVICE_TEST(CooperativeGroups, TilesAndActiveLanesReduce) {
  namespace cg = cooperative_groups;
  const auto by_tile = [] __device__(int i) {
    return cg::reduce(cg::tiled_partition<2>(cg::this_thread_block()), static_cast<float>(i),
                      cg::plus<float>());
  };
  EXPECT_THAT(by_thread(4, by_tile), ElementsAre(1, 1, 5, 5));
  const auto of_odd = [] __device__(int i) {
    return i % 2 == 0 ? 0 : cg::reduce(cg::coalesced_threads(), i, cg::plus<int>());
  };
  EXPECT_THAT(by_thread(6, of_odd), ElementsAre(0, 9, 0, 9, 0, 9));
}

__global__ void multiply(const __half* a, const __half* b, float* product) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 1);
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, b, 16);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(product, sum, 16, wmma::mem_row_major);
}

DEVICE_TEST(Wmma, MultipliesMatrices) {
  const Values numbers = random_numbers(512);
  const DeviceArray both(Array::from_integers(f16, {512}, numbers));
  const DeviceArray product(f32, {256});
  multiply<<<1, 32>>>(both.data<__half>(), both.data<__half>() + 256, product.data<float>());
  std::vector<double> want;
  for (int at = 0; at < 256; ++at) {
    const auto row = numbers.begin() + (at / 16 * 16);
    want.push_back(std::inner_product(row, row + 16, numbers.begin() + 256 + (at % 16 * 16), 1.0));
  }
  EXPECT_EQ(product.to_host().reals(), want);
}

}  // namespace
}  // namespace sf::simt
