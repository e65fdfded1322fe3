// Floating-point arithmetic. An approximate instruction gives the exact result, rounded.
#include "fuzz/simt/instructions/numbers.h"

namespace sf::simt {
namespace {

/// `form` is the sum of some of these.
enum ExtremeForm : uint8_t { wants_max = 1, keeps_nan = 2, of_magnitudes = 4, negated = 8 };

template <class T>
T extreme(T a, T b, uint32_t form) {
  const T x = (form & of_magnitudes) != 0 ? std::abs(a) : a;
  const T y = (form & of_magnitudes) != 0 ? std::abs(b) : b;
  const auto x_bits = std::bit_cast<Stored<T>>(x);
  const auto y_bits = std::bit_cast<Stored<T>>(y);
  const bool is_max = (form & wants_max) != 0;
  Stored<T> bits = (x < y) == is_max ? y_bits : x_bits;
  // -0 is below 0.
  if (x == y) bits = is_max ? x_bits & y_bits : x_bits | y_bits;
  if (std::isnan(x)) bits = (form & keeps_nan) != 0 ? x_bits : y_bits;
  if (std::isnan(y)) bits = (form & keeps_nan) != 0 ? y_bits : x_bits;
  return (form & negated) != 0 ? -std::bit_cast<T>(bits) : std::bit_cast<T>(bits);
}

/// For `.xorsign`. It reads the operands as they came, since widening drops the sign of a NaN.
Slot form_with_sign(Decoder& decoder, Type type, int half, uint32_t form) {
  const uint32_t sign = type == f32 || half == 1 ? 0x80000000 : 0x8000;
  const Handler run = each([](uint32_t a, uint32_t b, uint32_t sign, uint32_t form) {
    return ((a ^ b) & sign) != 0 ? form | negated : form;
  });
  return decoder.compute(run, 4,
                         {decoder.source(1, type), decoder.source(2, type), decoder.constant(sign),
                          decoder.constant(form)});
}

struct Function {
  Handler run;
  size_t operands;
  uint32_t form = 0;
};

template <class T>
std::optional<Function> exact_function(Decoder& decoder) {
  const std::string_view name = decoder.opcode();
  if (name == "add") return {{each([](T a, T b) { return a + b; }), 2}};
  if (name == "sub") return {{each([](T a, T b) { return a - b; }), 2}};
  if (name == "mul") return {{each([](T a, T b) { return a * b; }), 2}};
  if (name == "fma" || name == "mad")
    return {{each([](T a, T b, T c) { return std::fma(a, b, c); }), 3}};
  if (name == "neg") return {{each([](T a) { return -a; }), 1}};
  if (name == "abs") return {{each([](T a) { return std::abs(a); }), 1}};
  if (name != "min" && name != "max") return std::nullopt;
  uint32_t form = name == "max" ? wants_max : 0;
  if (decoder.take("NaN")) form |= keeps_nan;
  if (decoder.take("xorsign") && decoder.take("abs")) form |= of_magnitudes;
  return {{each([](T a, T b, uint32_t form) { return extreme(a, b, form); }), 2, form}};
}

/// All that `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` read of a number, or give.
double upper_word(double a) {
  return std::bit_cast<double>((std::isnan(a) ? INT64_MAX : bits_of(a)) >> 32 << 32);
}

template <class T>
Function approximate_function(Decoder& decoder) {
  const std::string_view name = decoder.opcode();
  const bool is_approximate = decoder.take("approx");
  if (name == "div" && is_approximate) {
    // It multiplies by the reciprocal, which is flushed for the largest divisors.
    return {each([](T a, T b) {
              return std::abs(b) > T{0x1p126} ? a * std::copysign(T{0}, b) : a / b;
            }),
            2};
  }
  if (sizeof(T) == 8 && is_approximate && decoder.has("ftz")) {
    if (name == "rcp") return {each([](double a) { return upper_word(1 / upper_word(a)); }), 1};
    if (name == "rsqrt")
      return {each([](double a) { return upper_word(1 / std::sqrt(upper_word(a))); }), 1};
  }
  decoder.take("full");
  if (name == "div") return {each([](T a, T b) { return a / b; }), 2};
  if (name == "rcp") return {each([](T a) { return 1 / a; }), 1};
  if (name == "sqrt") return {each([](T a) { return std::sqrt(a); }), 1};
  if (name == "rsqrt")
    return {each([](T a) { return static_cast<T>(1 / std::sqrt(double{a})); }), 1};
  if (name == "ex2") return {each_active([](T a) { return std::exp2(a); }), 1};
  if (name == "lg2") return {each_active([](T a) { return std::log2(a); }), 1};
  if (name == "sin") return {each_active([](T a) { return std::sin(a); }), 1};
  if (name == "cos") return {each_active([](T a) { return std::cos(a); }), 1};
  if (name == "tanh") return {each_active([](T a) { return std::tanh(a); }), 1};
  Decoder::lacks();
}

/// Of 16-bit numbers, whose product is exact.
float narrow_fma(float a, float b, float c) {
  const double product = double{a} * b;
  const double sum = product + c;
  const double of_c = sum - product;
  return to_odd_float(sum, (product - (sum - of_c)) + (c - of_c));
}

void decode_real(Decoder& decoder) { decode_real_arithmetic(decoder, decoder.take_type()); }

void decode_copy_sign(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_bits(type, []<class T>(T) {
    return each([](T sign, T value) { return (value & ~T{0} >> 1) | (sign & ~(~T{0} >> 1)); });
  });
  decoder.apply(run, type, {type, type});
}

void decode_test(Decoder& decoder) {
  // A bit for each class that passes.
  constexpr int infinite = 1 << FP_INFINITE;
  constexpr int nan = 1 << FP_NAN;
  constexpr int subnormal = 1 << FP_SUBNORMAL;
  constexpr std::array passing = {
      ~(infinite | nan), infinite, ~nan, nan, ~(infinite | nan | subnormal), subnormal};
  const int test =
      decoder.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (test < 0) Decoder::lacks();
  const Type type = decoder.take_type();
  const Handler run = with_real(type, []<class T>(T) {
    return each_active(
        [](T a, uint32_t classes) { return (classes >> std::fpclassify(a) & 1) != 0; });
  });
  const Slot classes = decoder.constant(passing[test]);
  decoder.apply(run, predicate, {type}).sources[1] = classes;
}

}  // namespace

void decode_real_arithmetic(Decoder& decoder, Type type) {
  if (type.kind != Type::real && type.kind != Type::bfloat) Decoder::lacks();
  const Type wide = computed_as(type);
  Function function = with_real(wide, [&]<class T>(T) {
    const std::optional<Function> exact = exact_function<T>(decoder);
    return exact ? *exact : approximate_function<T>(decoder);
  });
  if (type != wide && function.operands == 3) {
    function.run = each([](float a, float b, float c) { return narrow_fma(a, b, c); });
  }
  if (decoder.operand_count() > function.operands + 1) Decoder::lacks();
  const Rounding rounding = take_rounding(decoder);
  const Narrowing how{.flushes = decoder.take("ftz"),
                      .saturates = decoder.take("sat"),
                      .is_relu = decoder.take("relu")};

  std::array<Slot, 2> halves{};
  for (int half = 0; half < (type.is_pair ? 2 : 1); ++half) {
    std::array<Slot, 4> sources{};
    for (size_t index = 0; index < function.operands; ++index) {
      sources[index] = widened(decoder, decoder.source(index + 1, type), type, half, how.flushes);
    }
    sources[function.operands] = (function.form & of_magnitudes) != 0
                                     ? form_with_sign(decoder, type, half, function.form)
                                     : decoder.constant(function.form);
    if (rounding != Rounding::nearest) emit_rounding(decoder, rounding);
    const Slot result = decoder.compute(function.run, wide.bytes, sources);
    if (rounding != Rounding::nearest) emit_rounding(decoder, Rounding::nearest);
    halves[half] = narrowed(decoder, result, type, how);
  }
  deliver(decoder, type.is_pair ? paired(decoder, halves[0], halves[1]) : halves[0], type);
}

Instructions real_instructions() {
  Instructions all = {{"copysign", decode_copy_sign}, {"testp", decode_test}};
  for (const char* name : {"fma", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"}) {
    all[name] = decode_real;
  }
  return all;
}

}  // namespace sf::simt
