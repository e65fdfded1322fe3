// Writes down its arguments, for comparison with what a reproducer builds.
#include <fstream>

#include <shapefuzz/function.h>

#include "tests/repro/dump.h"

SHAPEFUZZ_PROPERTY("repro/inputs/shown",
                   "x: f32[H,W] in any grad; ids: list[i64[~L]] in any; mask: bool[H]; k: int; "
                   "double: float; keep: bool",
                   [](const at::Tensor& x, const std::vector<at::Tensor>& ids,
                      const at::Tensor& mask, int64_t k, double real, bool keep) {
                     std::ofstream("wanted.txt") << dump(x, ids, mask, k, real, keep);
                   });
