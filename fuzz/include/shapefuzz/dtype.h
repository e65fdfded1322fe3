// Element types of an Array.
#pragma once

#include <cstdint>
#include <string_view>

namespace sf {

enum class DType : uint8_t { boolean, u8, i8, i16, i32, i64, f16, bf16, f32, f64, f8e4m3, f8e5m2 };
using enum DType;

/// "bool", "u8", ... "f64": the spelling of case files and reports.
std::string_view name_of(DType dtype);
/// Bytes in one element.
int64_t size_of(DType dtype);
bool is_floating(DType dtype);

/// The distance from 1 to the next value; 0 for an integer type.
double epsilon_of(DType dtype);
/// The largest finite value; i64's is rounded up to 2^63.
double max_of(DType dtype);
/// The smallest positive normal value; 1 for an integer type.
double tiny_of(DType dtype);
/// The nearest value that a floating `dtype` holds, ties to even. Integer types truncate and
/// saturate.
double round_to(DType dtype, double value);

}  // namespace sf
