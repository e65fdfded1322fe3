// Logic, shifts and bit fields.
#include <algorithm>

#include "fuzz/simt/instructions/tables.h"

namespace sf::simt {
namespace {

template <class T>
constexpr uint32_t width = 8 * sizeof(T);

template <class T>
T lowest(uint32_t count) {
  return count >= width<T> ? ~T{0} : (T{1} << count) - 1;
}

void decode_logic(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_bits(type, [&]<class T>(T) {
    if (decoder.opcode() == "and") return each([](T a, T b) { return a & b; });
    if (decoder.opcode() == "or") return each([](T a, T b) { return a | b; });
    return each([](T a, T b) { return a ^ b; });
  });
  Op& op = decoder.apply(run, type, {type, type});
  if (type.is_integer() && type.bytes >= 4)
    op.arithmetic = {Arithmetic::mask, type.bytes, type.bytes};
}

void decode_not(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = decoder.opcode() == "not"
                          ? with_bits(type, []<class T>(T) { return each([](T a) { return ~a; }); })
                          : with_integer(type, []<class T>(T) {
                              return each([](T a) { return static_cast<T>(a == 0); });
                            });
  decoder.apply(run, type, {type});
}

void decode_shift_left(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_bits(type, []<class T>(T) {
    return each([](T a, uint32_t count) { return count < width<T> ? a << T{count} : 0; });
  });
  Op& op = decoder.apply(run, type, {type, b32});
  if (type.bytes >= 4) op.arithmetic = {Arithmetic::shift, type.bytes, type.bytes};
}

void decode_shift_right(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_integer(type, []<class T>(T) {
    return each([](T a, uint32_t count) {
      const T shifted = a >> std::min(count, width<T> - 1);
      return std::is_signed_v<T> || count < width<T> ? shifted : T{0};
    });
  });
  decoder.apply(run, type, {type, b32});
}

void decode_funnel_shift(Decoder& decoder) {
  const bool is_left = decoder.take_one_of({"l", "r"}) == 0;
  const bool wraps = decoder.take_one_of({"clamp", "wrap"}) == 1;
  if (decoder.take_type() != b32) Decoder::lacks();
  const Handler run =
      is_left ? each([](uint32_t low, uint32_t high, uint32_t count, uint32_t kept) {
        return static_cast<uint32_t>((uint64_t{high} << 32 | low) << std::min(count & kept, 32U) >>
                                     32);
      })
              : each([](uint32_t low, uint32_t high, uint32_t count, uint32_t kept) {
                  return static_cast<uint32_t>((uint64_t{high} << 32 | low) >>
                                               std::min(count & kept, 32U));
                });
  const Slot kept = decoder.constant(wraps ? 31 : all_lanes);
  decoder.apply(run, b32, {b32, b32, b32}).sources[3] = kept;
}

void decode_three_way_logic(Decoder& decoder) {
  decoder.take_type();
  const Handler run = each([](uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    const auto when = [&](int row, uint32_t bits) { return -(table >> row & 1) & bits; };
    const auto by_c = [&](int row) { return when(row, ~c) | when(row + 1, c); };
    return (~a & ((~b & by_c(0)) | (b & by_c(2)))) | (a & ((~b & by_c(4)) | (b & by_c(6))));
  });
  decoder.apply(run, b32, {b32, b32, b32, b32});
}

void decode_count(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_bits(type, [&]<class T>(T) {
    return decoder.opcode() == "popc" ? each([](T a) { return std::popcount(a); })
                                      : each([](T a) { return std::countl_zero(a); });
  });
  decoder.apply(run, b32, {type});
}

void decode_find(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Slot wants_shift = decoder.constant(decoder.take("shiftamt") ? 1 : 0);
  const Handler run = with_integer(type, []<class T>(T) {
    return each_active([](T a, bool wants_shift) {
      const auto bits = static_cast<std::make_unsigned_t<T>>(a < T{1} && a != 0 ? ~a : a);
      if (bits == 0) return -1;
      return wants_shift ? std::countl_zero(bits) : static_cast<int>(std::bit_width(bits)) - 1;
    });
  });
  decoder.apply(run, b32, {type}).sources[1] = wants_shift;
}

void decode_nth_set(Decoder& decoder) {
  decoder.take_type();
  const Handler run = each_active([](uint32_t mask, uint32_t base, int32_t offset) {
    if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : all_lanes;
    int64_t left = std::abs(int64_t{offset});
    for (uint32_t position = base; position < 32; position += offset > 0 ? 1 : -1) {
      if ((mask >> position & 1) != 0 && --left == 0) return position;
    }
    return all_lanes;
  });
  decoder.apply(run, b32, {b32, b32, b32});
}

void decode_reverse(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_bits(type, []<class T>(T) {
    return each([](T a) {
      T mask = ~T{0};
      for (uint32_t half = width<T> / 2; half > 0; half /= 2) {
        mask ^= mask << half;
        a = (a >> half & mask) | (a & mask) << half;
      }
      return a;
    });
  });
  decoder.apply(run, type, {type});
}

void decode_extract(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_integer(type, []<class T>(T) {
    return each([](Stored<T> a, uint8_t position, uint8_t length) {
      using Bits = Stored<T>;
      const uint32_t start = std::min<uint32_t>(position, width<Bits>);
      const uint32_t inside = std::min<uint32_t>(length, width<Bits> - start);
      const Bits field = a >> (start % width<Bits>)&lowest<Bits>(inside);
      const uint32_t top = std::min<uint32_t>(position + length - 1, width<Bits> - 1);
      const bool is_negative = std::is_signed_v<T> && length != 0 && (a >> top & 1) != 0;
      return is_negative ? field | ~lowest<Bits>(inside) : field;
    });
  });
  decoder.apply(run, type, {type, b32, b32});
}

void decode_insert(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = with_bits(type, []<class T>(T) {
    return each([](T field, T whole, uint8_t position, uint8_t length) {
      if (position >= width<T>) return whole;
      const T mask = lowest<T>(length) << position;
      return (whole & ~mask) | (field << position & mask);
    });
  });
  decoder.apply(run, type, {type, type, b32, b32});
}

/// `szext` and `bmsk`.
void decode_mask(Decoder& decoder) {
  const Slot kept = decoder.constant(decoder.take_one_of({"clamp", "wrap"}) == 1 ? 31 : all_lanes);
  const bool is_signed = decoder.take_type().is_signed();
  Handler run = each([](uint32_t start, uint32_t count, uint32_t kept) {
    return (start & kept) < 32 ? lowest<uint32_t>(count & kept) << (start & kept) : 0;
  });
  if (decoder.opcode() == "szext") {
    run = is_signed ? each([](uint32_t a, uint32_t count, uint32_t kept) {
      const uint32_t rest = 32 - std::min(count & kept, 32U);
      return rest == 32 ? 0 : static_cast<int32_t>(a << rest) >> rest;
    })
                    : each([](uint32_t a, uint32_t count, uint32_t kept) {
                        return a & lowest<uint32_t>(count & kept);
                      });
  }
  decoder.apply(run, b32, {b32, b32}).sources[2] = kept;
}

void decode_permute(Decoder& decoder) {
  decoder.take_type();
  // Each mode has four selectors, 16 bits each.
  constexpr std::array<uint64_t, 6> modes = {0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                             0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                             0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  const int mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  Slot selector = decoder.source(3, b32);
  if (mode >= 0) {
    selector = decoder.compute(each([](uint32_t choice, uint64_t selectors) {
                                 return static_cast<uint32_t>(selectors >> (choice % 4 * 16));
                               }),
                               4, {selector, decoder.constant(modes[mode], 8)});
  }
  const Handler run = each([](uint32_t a, uint32_t b, uint32_t selector) {
    const auto byte_for = [&](uint32_t choice) {
      const uint32_t byte = ((choice & 4) != 0 ? b : a) >> (choice % 4 * 8) & 0xFF;
      return (choice & 8) != 0 ? (byte >> 7) * 0xFF : byte;
    };
    return byte_for(selector) | byte_for(selector >> 4) << 8 | byte_for(selector >> 8) << 16 |
           byte_for(selector >> 12) << 24;
  });
  decoder.emit(run, decoder.result(0, b32),
               {decoder.source(1, b32), decoder.source(2, b32), selector});
}

}  // namespace

Instructions bit_instructions() {
  return {
      {"and", decode_logic},       {"or", decode_logic},         {"xor", decode_logic},
      {"not", decode_not},         {"cnot", decode_not},         {"shl", decode_shift_left},
      {"shr", decode_shift_right}, {"shf", decode_funnel_shift}, {"lop3", decode_three_way_logic},
      {"popc", decode_count},      {"clz", decode_count},        {"bfind", decode_find},
      {"fns", decode_nth_set},     {"brev", decode_reverse},     {"bfe", decode_extract},
      {"bfi", decode_insert},      {"szext", decode_mask},       {"bmsk", decode_mask},
      {"prmt", decode_permute}};
}

}  // namespace sf::simt
