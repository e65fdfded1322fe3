// A user's function with a fault, which their build can mend.
#include <shapefuzz/shapefuzz.h>

namespace {

at::Tensor row_sums(const at::Tensor& x) {
#ifdef MENDED
  return x.sum(1);
#else
  return x.slice(1, 0, 32).sum(1);
#endif
}

SHAPEFUZZ_PROPERTY("sums/mine/whole_row", "x: i64[B,L]",
                   [](const at::Tensor& x) { sf::expect_equal(row_sums(x), x.sum(1)); });

}  // namespace
