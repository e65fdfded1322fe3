#include <algorithm>
#include <array>
#include <cfloat>
#include <ranges>

#include <shapefuzz/dtype.h>

#include "fuzz/engine/text.h"
#include "fuzz/tensor/element.h"
#include "fuzz/tensor/tensor.h"

namespace sf {
namespace {

struct Facts {
  std::string_view name;
  int64_t size;
  double max;
  double epsilon = 0;
  double tiny = 1;
};

constexpr std::array<Facts, 12> all_facts = {{
    {"bool", 1, 1},
    {"u8", 1, 255},
    {"i8", 1, 127},
    {"i16", 2, 32767},
    {"i32", 4, 2147483647},
    {"i64", 8, 0x1p63},
    {"f16", 2, 65504, 0x1p-10, 0x1p-14},
    {"bf16", 2, 0x1.fep127, 0x1p-7, FLT_MIN},
    {"f32", 4, FLT_MAX, FLT_EPSILON, FLT_MIN},
    {"f64", 8, DBL_MAX, DBL_EPSILON, DBL_MIN},
    {"f8e4m3", 1, 448, 0x1p-3, 0x1p-6},
    {"f8e5m2", 1, 57344, 0x1p-2, 0x1p-14},
}};

const Facts& facts_of(DType dtype) { return all_facts.at(static_cast<size_t>(dtype)); }

}  // namespace

std::string_view name_of(DType dtype) { return facts_of(dtype).name; }
int64_t size_of(DType dtype) { return facts_of(dtype).size; }
bool is_floating(DType dtype) { return facts_of(dtype).epsilon > 0; }
double epsilon_of(DType dtype) { return facts_of(dtype).epsilon; }
double max_of(DType dtype) { return facts_of(dtype).max; }
double tiny_of(DType dtype) { return facts_of(dtype).tiny; }

double round_to(DType dtype, double value) {
  return tensor::with_element_type(
      dtype, [&]<class T>(T) { return tensor::convert<double>(tensor::convert<T>(value)); });
}

std::optional<DType> tensor::dtype_named(std::string_view spelling) {
  const auto* found = std::ranges::find(all_facts, engine::usual_spelling(spelling), &Facts::name);
  if (found == all_facts.end()) return std::nullopt;
  return static_cast<DType>(found - all_facts.begin());
}

std::vector<std::string> tensor::dtype_names() {
  const auto names = std::views::transform(all_facts, &Facts::name);
  return {names.begin(), names.end()};
}

}  // namespace sf
