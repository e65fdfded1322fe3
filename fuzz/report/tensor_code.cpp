#include "fuzz/report/tensor_code.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace sf::report {
namespace {

using Words = std::vector<std::string>;

/// In the order of DType.
constexpr std::array cpp_dtypes = {"kBool",  "kUInt8",   "kInt8",     "kInt16",   "kInt32",
                                   "kInt64", "kFloat16", "kBFloat16", "kFloat32", "kFloat64"};
constexpr std::array python_dtypes = {"bool",  "uint8",   "int8",     "int16",   "int32",
                                      "int64", "float16", "bfloat16", "float32", "float64"};

/// For f32, the short digits that round to the same value, if they also do by way of a double.
double shortest(double value, DType dtype) {
  if (dtype != f32 || !std::isfinite(value)) return value;
  const double short_value =
      std::strtod(fmt::to_string(static_cast<float>(value)).c_str(), nullptr);
  return round_to(f32, short_value) == value && std::abs(short_value) <= max_of(f32) ? short_value
                                                                                     : value;
}

class Code {
 public:
  Code(DType dtype, Language language) : dtype_(dtype), language_(language) {}

  std::string list(const Words& words) const {
    constexpr size_t line_width = 80;
    std::string text;
    size_t line_start = 0;
    for (const std::string& word : words) {
      if (!text.empty()) text += text.size() - line_start > line_width ? ",\n        " : ", ";
      if (text.ends_with("\n        ")) line_start = text.size();
      text += word;
    }
    return is_cpp() ? "{" + text + "}" : "[" + text + "]";
  }

  std::string sizes(const Shape& shape) const {
    Words words;
    for (const int64_t size : shape) words.push_back(std::to_string(size));
    return list(words);
  }

  /// In one axis. A storage that is mostly one value lists only the others.
  std::string storage(const Array& whole) const {
    constexpr size_t most_listed_plainly = 24;
    const Words values = words_of(whole);
    std::map<std::string_view, size_t> counts;
    for (const std::string& value : values) ++counts[value];
    const auto commonest =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    if (values.empty()) return filled(0, "0");
    if (values.size() <= most_listed_plainly || 3 * commonest->second < 2 * values.size())
      return listed(values, dtype_);
    Words places;
    Words others;
    for (size_t place = 0; place < values.size(); ++place) {
      if (values[place] == commonest->first) continue;
      places.push_back(std::to_string(place));
      others.push_back(values[place]);
    }
    const std::string base = filled(values.size(), commonest->first);
    return others.empty()
               ? base
               : fmt::format("{}.put_({}, {})", base, listed(places, i64), listed(others, dtype_));
  }

 private:
  bool is_cpp() const { return language_ == Language::cpp; }

  std::string dtype_code(DType dtype) const {
    const auto index = static_cast<size_t>(dtype);
    return is_cpp() ? fmt::format("torch::{}", cpp_dtypes.at(index))
                    : fmt::format("dtype=torch.{}", python_dtypes.at(index));
  }

  Words words_of(const Array& array) const {
    Words words;
    if (is_floating(dtype_)) {
      for (const double value : array.reals())
        words.push_back(number_code(shortest(value, dtype_), language_));
    } else {
      for (const int64_t value : array.integers()) words.push_back(number_code(value, language_));
    }
    return words;
  }

  std::string filled(size_t count, std::string_view value) const {
    return fmt::format("torch{}full({}, {}, {})", is_cpp() ? "::" : ".",
                       sizes({static_cast<int64_t>(count)}), value, dtype_code(dtype_));
  }

  std::string listed(const Words& values, DType dtype) const {
    if (!is_cpp()) return fmt::format("torch.tensor({}, {})", list(values), dtype_code(dtype));
    return fmt::format("torch::tensor(std::vector<{}>{}, {})",
                       is_floating(dtype) ? "double" : "int64_t", list(values), dtype_code(dtype));
  }

  DType dtype_;
  Language language_;
};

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

std::string tensor_code(const Array& array, bool requires_grad, Language language, bool on_gpu) {
  const Code code(array.dtype(), language);
  const Array whole = array.storage();
  std::string text = code.storage(whole);
  if (on_gpu) text += ".cuda()";
  const bool is_plain = array.offset() == 0 && whole.numel() == array.numel() &&
                        array.strides() == Array(u8, array.shape()).strides();
  if (!is_plain) {
    text += fmt::format(".as_strided({}, {}, {})", code.sizes(array.shape()),
                        code.sizes(array.strides()), array.offset());
  } else if (array.rank() != 1) {
    text += fmt::format(".reshape({})", code.sizes(array.shape()));
  }
  return requires_grad ? text + ".requires_grad_()" : text;
}

}  // namespace sf::report
