#include "fuzz/report/tensor_code.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "fuzz/tensor/tensor.h"

namespace sf::report {
namespace {

using Words = std::vector<std::string>;

/// In the order of DType.
constexpr std::array cpp_dtypes = {"kBool",    "kUInt8",   "kInt8",          "kInt16",
                                   "kInt32",   "kInt64",   "kFloat16",       "kBFloat16",
                                   "kFloat32", "kFloat64", "kFloat8_e4m3fn", "kFloat8_e5m2"};
constexpr std::array python_dtypes = {"bool",    "uint8",   "int8",          "int16",
                                      "int32",   "int64",   "float16",       "bfloat16",
                                      "float32", "float64", "float8_e4m3fn", "float8_e5m2"};

/// For f32, the short digits that round to the same value, if they also do by way of a double.
double shortest(double value, DType dtype) {
  if (dtype != f32 || !std::isfinite(value)) return value;
  const double short_value =
      std::strtod(fmt::to_string(static_cast<float>(value)).c_str(), nullptr);
  return round_to(f32, short_value) == value && std::abs(short_value) <= max_of(f32) ? short_value
                                                                                     : value;
}

std::string list_code(const Words& words, Language language) {
  constexpr size_t line_width = 80;
  std::string text;
  size_t line_start = 0;
  for (const std::string& word : words) {
    if (!text.empty()) text += text.size() - line_start > line_width ? ",\n        " : ", ";
    if (text.ends_with("\n        ")) line_start = text.size();
    text += word;
  }
  return language == Language::cpp ? "{" + text + "}" : "[" + text + "]";
}

std::string sizes_code(const Shape& shape, Language language) {
  return list_code({fmt::to_string(fmt::join(shape, ", "))}, language);
}

/// A call of one of torch's functions that make a tensor.
std::string factory_code(std::string_view name, const std::string& arguments, DType dtype,
                         Language language) {
  const auto index = static_cast<size_t>(dtype);
  return language == Language::cpp
             ? fmt::format("torch::{}({}, torch::{})", name, arguments, cpp_dtypes.at(index))
             : fmt::format("torch.{}({}, dtype=torch.{})", name, arguments,
                           python_dtypes.at(index));
}

std::string values_code(const Words& values, DType dtype, Language language) {
  const char* type = is_floating(dtype) ? "std::vector<double>" : "std::vector<int64_t>";
  return factory_code("tensor",
                      (language == Language::cpp ? type : "") + list_code(values, language), dtype,
                      language);
}

/// In one axis. A storage that is mostly one value lists only the others.
std::string storage_code(const Array& whole, Language language) {
  constexpr size_t most_listed_plainly = 24;
  const DType dtype = whole.dtype();
  Words values;
  if (is_floating(dtype)) {
    for (const double value : whole.reals())
      values.push_back(number_code(shortest(value, dtype), language));
  } else {
    for (const int64_t value : whole.integers()) values.push_back(number_code(value, language));
  }
  const std::string size = sizes_code({whole.numel()}, language);
  if (values.empty()) return factory_code("full", size + ", 0", dtype, language);
  std::map<std::string, size_t> counts;
  for (const std::string& value : values) ++counts[value];
  const auto& [commonest, count] =
      *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  if (values.size() <= most_listed_plainly || 3 * count < 2 * values.size()) {
    return values_code(values, dtype, language);
  }
  Words places;
  Words others;
  for (size_t place = 0; place < values.size(); ++place) {
    if (values[place] == commonest) continue;
    places.push_back(std::to_string(place));
    others.push_back(values[place]);
  }
  std::string base = factory_code("full", size + ", " + commonest, dtype, language);
  if (others.empty()) return base;
  return fmt::format("{}.put_({}, {})", base, values_code(places, i64, language),
                     values_code(others, dtype, language));
}

}  // namespace

std::string number_code(double value, Language language) {
  const bool is_cpp = language == Language::cpp;
  if (std::isnan(value)) return is_cpp ? "NAN" : "torch.nan";
  if (std::isinf(value))
    return fmt::format("{}{}", value < 0 ? "-" : "", is_cpp ? "INFINITY" : "torch.inf");
  const std::string digits = fmt::to_string(value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string number_code(int64_t value, Language language) {
  return value == INT64_MIN && language == Language::cpp ? "INT64_MIN" : std::to_string(value);
}

std::string tensor_code(const detail::InputRow& row, Language language, bool on_gpu) {
  const Array& array = row.array;
  const Array whole = array.storage();
  std::string text;
  // float8 has few operators of its own.
  if (tensor::is_float8(whole.dtype())) {
    const auto index = static_cast<size_t>(whole.dtype());
    text = fmt::format("{}.to(torch{}{})", storage_code(whole.to(f32), language),
                       language == Language::cpp ? "::" : ".",
                       (language == Language::cpp ? cpp_dtypes : python_dtypes).at(index));
  } else {
    text = storage_code(whole, language);
  }
  if (on_gpu) text += ".cuda()";
  const bool is_plain = array.offset() == 0 && whole.numel() == array.numel() &&
                        array.strides() == Array(u8, array.shape()).strides();
  if (!is_plain) {
    text += fmt::format(".as_strided({}, {}, {})", sizes_code(array.shape(), language),
                        sizes_code(array.strides(), language), array.offset());
  } else if (array.rank() != 1) {
    text += fmt::format(".reshape({})", sizes_code(array.shape(), language));
  }
  if (row.scalar_type == "complex")
    text = fmt::format("torch{}view_as_complex({})", language == Language::cpp ? "::" : ".", text);
  return row.requires_grad ? text + ".requires_grad_()" : text;
}

}  // namespace sf::report
