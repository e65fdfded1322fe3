#include "fuzz/simt/instructions/numbers.h"

#include <cfenv>

namespace sf::simt {
namespace {

Slot flush(Decoder& decoder, Slot slot, Type type) {
  if (type == f32 || type == f64) {
    return decoder.compute(
        with_real(type, []<class T>(T) { return each([](T a) { return flushed(a); }); }),
        type.bytes, {slot});
  }
  const Handler run =
      each([](uint32_t a, uint32_t exponent) { return (a & exponent) == 0 ? a & 0x8000 : a; });
  return decoder.compute(run, 4,
                         {slot, decoder.constant(type.kind == Type::bfloat ? 0x7F80 : 0x7C00)});
}

Slot clamp(Decoder& decoder, Slot slot, Type type, const Narrowing& how) {
  const Type wide = computed_as(type);
  if (how.saturates) {
    const Handler run = with_real(wide, []<class T>(T) {
      return each([](T a) { return a > 0 ? std::min(a, T{1}) : T{0}; });
    });
    slot = decoder.compute(run, wide.bytes, {slot});
  }
  if (wide == f64) return slot;
  if (how.is_relu) slot = decoder.compute(each([](float a) { return a <= 0 ? 0 : a; }), 4, {slot});
  if (!how.stays_finite) return slot;
  const uint32_t most = type.kind == Type::bfloat ? 0x7F7F0000
                        : type.kind == Type::tf32 ? 0x7F7FE000
                                                  : 0x477FE000;
  return decoder.compute(
      each([](float a, float most) { return std::abs(a) > most ? std::copysign(most, a) : a; }), 4,
      {slot, decoder.constant(most)});
}

}  // namespace

Rounding take_rounding(Decoder& decoder) {
  return static_cast<Rounding>(std::max(decoder.take_one_of({"rn", "rz", "rm", "rp"}), 0));
}

void emit_rounding(Decoder& decoder, Rounding rounding) {
  constexpr std::array modes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  decoder.emit([](Warp& /*warp*/, const Op& op) { std::fesetround(static_cast<int>(op.mode)); })
      .mode = modes[static_cast<size_t>(rounding)];
}

Slot widened(Decoder& decoder, Slot slot, Type type, int half, bool flushes) {
  if (half == 1) slot = decoder.compute(each([](uint32_t a) { return a >> 16; }), 4, {slot});
  if (flushes) slot = flush(decoder, slot, type);
  if (type == f32 || type == f64) return slot;
  return decoder.compute(type.kind == Type::bfloat ? each([](uint32_t a) {
                           return std::bit_cast<uint32_t>(from_bfloat(a));
                         })
                                                   : each([](uint32_t a) { return from_half(a); }),
                         4, {slot});
}

Slot narrowed(Decoder& decoder, Slot slot, Type type, const Narrowing& how) {
  slot = clamp(decoder, slot, type, how);
  if (type != f32 && type != f64) {
    Handler run =
        each([](float a, uint32_t way) { return to_half(a, static_cast<Rounding>(way)); });
    if (type.kind == Type::bfloat) {
      run = each([](float a, uint32_t way) { return to_bfloat(a, static_cast<Rounding>(way)); });
    } else if (type.kind == Type::tf32) {
      run = each([](uint32_t a, uint32_t way) {
        if (!tf32.is_rounded) return a;
        const uint32_t magnitude = a & 0x7FFFFFFF;
        if (magnitude > 0x7F800000) return 0x7FFFE000U;
        return rounded(magnitude, 13, a >> 31, static_cast<Rounding>(way)) << 13 | (a ^ magnitude);
      });
    }
    slot = decoder.compute(run, 4, {slot, decoder.constant(static_cast<uint32_t>(how.rounding))});
  }
  return how.flushes ? flush(decoder, slot, type) : slot;
}

Slot paired(Decoder& decoder, Slot low, Slot high) {
  return decoder.compute(each([](uint16_t a, uint16_t b) { return a | uint32_t{b} << 16; }), 4,
                         {low, high});
}

void deliver(Decoder& decoder, Slot slot, Type type) {
  const Slot result = decoder.result(0, type);
  if (Op* last = decoder.last_operation(); last != nullptr && last->result == slot) {
    last->result = result;
  } else {
    decoder.emit(resize(result, type.bytes, slot, type.bytes, false));
  }
}

}  // namespace sf::simt
