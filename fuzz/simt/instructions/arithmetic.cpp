// Integer arithmetic.
#include <algorithm>
#include <limits>

#include "fuzz/simt/instructions/tables.h"

namespace sf::simt {
namespace {

template <class T>
T high_half(T a, T b) {
  using Signed = std::conditional_t<sizeof(T) == 8, __int128_t, int64_t>;
  using Unsigned = std::conditional_t<sizeof(T) == 8, __uint128_t, uint64_t>;
  using Wide = std::conditional_t<std::is_signed_v<T>, Signed, Unsigned>;
  return static_cast<T>(Wide{a} * Wide{b} >> (8 * sizeof(T)));
}

void track(Op& op, Arithmetic::Kind kind, Type type, Type result) {
  if (type.bytes >= 4) op.arithmetic = {kind, type.bytes, result.bytes, type.is_signed()};
}

Handler adder(Type type) {
  return with_bits(type, []<class T>(T) { return each([](T a, T b) { return a + b; }); });
}

/// For `add.cc`, `addc` and their like. The flag of a subtraction is a borrow.
template <class T>
void add_with_carry(Warp& warp, const Op& op) {
  const bool subtracts = op.mode != 0;
  for (const int lane : Each(warp.mask)) {
    const __uint128_t a = warp.at<T>(op.sources[0])[lane];
    const __uint128_t b =
        __uint128_t{warp.at<T>(op.sources[1])[lane]} + warp.at<uint32_t>(op.sources[2])[lane];
    const __uint128_t sum = subtracts ? a - b : a + b;
    warp.at<T>(op.result)[lane] = static_cast<T>(sum);
    warp.at<uint32_t>(op.sources[3])[lane] = sum >> (8 * sizeof(T)) != 0 ? 1 : 0;
  }
}

/// False for an instruction that has nothing to do with the flag.
bool emit_with_carry(Decoder& decoder, Type type, Slot a, Slot b) {
  const bool reads = decoder.opcode().ends_with('c');
  const bool writes = decoder.take("cc");
  if (!reads && !writes) return false;
  if (type.bytes < 4) Decoder::lacks();
  const Slot in = reads ? decoder.carry() : decoder.constant(0);
  const Slot out = writes ? decoder.carry() : decoder.temporary(4);
  decoder
      .emit(type.bytes == 8 ? add_with_carry<uint64_t> : add_with_carry<uint32_t>,
            decoder.result(0, type), {a, b, in, out})
      .mode = decoder.opcode().starts_with("sub") ? 1 : 0;
  return true;
}

int32_t saturated(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}

Handler saturating_adder() {
  return each([](int32_t a, int32_t b) { return saturated(int64_t{a} + b); });
}

void decode_add(Decoder& decoder, Type type) {
  const bool subtracts = decoder.opcode().starts_with("sub");
  const Slot a = decoder.source(1, type);
  const Slot b = decoder.source(2, type);
  if (emit_with_carry(decoder, type, a, b)) return;
  if (type.bytes == 4 && decoder.take("sat")) {
    decoder.emit(subtracts ? each([](int32_t a, int32_t b) { return saturated(int64_t{a} - b); })
                           : saturating_adder(),
                 decoder.result(0, type), {a, b});
    return;
  }
  const Handler subtract =
      with_bits(type, []<class T>(T) { return each([](T a, T b) { return a - b; }); });
  track(decoder.emit(subtracts ? subtract : adder(type), decoder.result(0, type), {a, b}),
        subtracts ? Arithmetic::subtract : Arithmetic::add, type, type);
}

Handler wide_multiply_add(Type type) {
  return with_integer(type, []<class T>(T) {
    using Wide = std::conditional_t<sizeof(T) == 2, uint32_t, uint64_t>;
    return each([](T a, T b, Wide c) { return (static_cast<Wide>(a) * static_cast<Wide>(b)) + c; });
  });
}

void decode_multiply(Decoder& decoder, Type type) {
  enum : uint8_t { low, high, wide };
  const int part = decoder.take_one_of({"lo", "hi", "wide"});
  if (part < 0 || (part == wide && type.bytes == 8)) Decoder::lacks();
  const Type result{type.kind, static_cast<uint8_t>(type.bytes * (part == wide ? 2 : 1))};
  const bool adds = decoder.opcode().starts_with("mad");
  const Slot a = decoder.source(1, type);
  const Slot b = decoder.source(2, type);
  const Slot zero = decoder.constant(0, result.bytes);
  const Slot c = adds ? decoder.source(3, result) : zero;
  Handler run = wide_multiply_add(type);
  if (part == low) {
    run =
        with_bits(type, []<class T>(T) { return each([](T a, T b, T c) { return (a * b) + c; }); });
  } else if (part == high) {
    run = with_integer(type, []<class T>(T) {
      return each([](T a, T b, Stored<T> c) { return bits_of(high_half(a, b)) + c; });
    });
  }
  if (adds && (decoder.opcode() == "madc" || decoder.has("cc"))) {
    emit_with_carry(decoder, result, decoder.compute(run, result.bytes, {a, b, zero}), c);
    return;
  }
  if (adds && result.bytes == 4 && decoder.take("sat")) {
    const Slot product = decoder.compute(run, 4, {a, b, zero});
    decoder.emit(saturating_adder(), decoder.result(0, result), {product, c});
    return;
  }
  Op& op = decoder.emit(run, decoder.result(0, result), {a, b, c});
  if (part != high) track(op, Arithmetic::multiply_add, type, result);
}

void decode_multiply24(Decoder& decoder) {
  const Type type = decoder.take_type();
  const int shift = decoder.take_one_of({"lo", "hi"}) == 1 ? 16 : 0;
  if (type.bytes != 4) Decoder::lacks();
  const Slot c = decoder.opcode() == "mad24" ? decoder.source(3, type) : decoder.constant(0);
  const Handler run = with_integer(type, []<class T>(T) {
    return each([](uint32_t a, uint32_t b, uint32_t c, uint32_t shift) {
      using Word = std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>;
      const int64_t product =
          int64_t{static_cast<Word>(a << 8) >> 8} * (static_cast<Word>(b << 8) >> 8);
      return static_cast<uint32_t>(product >> (shift & 16)) + c;
    });
  });
  std::array sources = {decoder.source(1, type), decoder.source(2, type), c,
                        decoder.constant(shift)};
  if (decoder.take("sat")) {
    sources[2] = decoder.constant(0);
    const Slot product = decoder.compute(run, 4, sources);
    decoder.emit(saturating_adder(), decoder.result(0, type), {product, c});
    return;
  }
  decoder.emit(run, decoder.result(0, type), sources);
}

/// The ISA leaves division by zero to the device. NVIDIA's give all ones.
template <bool wants_remainder, class T>
T divide(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) {
    return wants_remainder ? 0 : static_cast<T>(-static_cast<uint64_t>(a));
  }
  return wants_remainder ? a % b : a / b;
}

template <class T>
Handler of_two_integers(std::string_view opcode) {
  if (opcode == "min") return each([](T a, T b) { return a < b ? a : b; });
  if (opcode == "max") return each([](T a, T b) { return a > b ? a : b; });
  if (opcode == "div") return each_active([](T a, T b) { return divide<false>(a, b); });
  return each_active([](T a, T b) { return divide<true>(a, b); });
}

void decode_of_two(Decoder& decoder, Type type) {
  decoder.apply(
      with_integer(type, [&]<class T>(T) { return of_two_integers<T>(decoder.opcode()); }), type,
      {type, type});
}

void decode_sign(Decoder& decoder, Type type) {
  const Handler run = with_integer(type, [&]<class T>(T) {
    return decoder.opcode() == "neg" ? each([](T a) { return -bits_of(a); })
                                     : each([](T a) { return a < 1 ? -bits_of(a) : bits_of(a); });
  });
  decoder.apply(run, type, {type});
}

void decode_sum_of_differences(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_integer(type, []<class T>(T) {
    return each([](T a, T b, T c) {
      return bits_of(c) + (a < b ? bits_of(b) - bits_of(a) : bits_of(a) - bits_of(b));
    });
  });
  decoder.apply(run, type, {type, type, type});
}

int32_t field_of(uint32_t word, int bits, int index, bool is_signed) {
  const uint32_t at_top = word << (32 - (bits * (index + 1)));
  return is_signed ? static_cast<int32_t>(at_top) >> (32 - bits)
                   : static_cast<int32_t>(at_top >> (32 - bits));
}

void decode_dot_product(Decoder& decoder) {
  enum : uint8_t { first_signed = 1, second_signed = 2, of_two = 4, upper = 8 };
  uint32_t form = decoder.take_type().is_signed() ? first_signed : 0;
  if (decoder.take_type().is_signed()) form |= second_signed;
  if (decoder.opcode() == "dp2a")
    form |= of_two | (decoder.take_one_of({"lo", "hi"}) == 1 ? upper : 0);
  const Handler run = each_active([](uint32_t a, uint32_t b, uint32_t sum, uint32_t form) {
    const int terms = (form & of_two) != 0 ? 2 : 4;
    for (int term = 0; term < terms; ++term) {
      sum += field_of(a, 32 / terms, term, form & first_signed) *
             field_of(b, 8, term + ((form & upper) != 0 ? 2 : 0), form & second_signed);
    }
    return sum;
  });
  const Slot slot = decoder.constant(form);
  decoder.apply(run, b32, {b32, b32, b32}).sources[3] = slot;
}

template <void (*for_integers)(Decoder&, Type)>
void by_type(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type.is_integer() && type.is_pair) Decoder::lacks();
  type.is_integer() ? for_integers(decoder, type) : decode_real_arithmetic(decoder, type);
}

}  // namespace

Instructions arithmetic_instructions() {
  return {{"add", by_type<decode_add>},       {"addc", by_type<decode_add>},
          {"sub", by_type<decode_add>},       {"subc", by_type<decode_add>},
          {"mul", by_type<decode_multiply>},  {"mad", by_type<decode_multiply>},
          {"madc", by_type<decode_multiply>}, {"mul24", decode_multiply24},
          {"mad24", decode_multiply24},       {"div", by_type<decode_of_two>},
          {"rem", by_type<decode_of_two>},    {"min", by_type<decode_of_two>},
          {"max", by_type<decode_of_two>},    {"neg", by_type<decode_sign>},
          {"abs", by_type<decode_sign>},      {"sad", decode_sum_of_differences},
          {"dp4a", decode_dot_product},       {"dp2a", decode_dot_product}};
}

}  // namespace sf::simt
