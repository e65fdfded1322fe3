// `mov`, `cvt` and `cvta`.
#include "fuzz/simt/instructions/numbers.h"

namespace sf::simt {
namespace {

void decode_pack(Decoder& decoder, Type type, const std::vector<Operand>& parts) {
  const Type part{Type::bits, static_cast<uint8_t>(type.bytes / parts.size())};
  const Handler insert = with_bits(type, []<class T>(T) {
    return each([](T whole, uint32_t part, uint32_t mask, uint32_t shift) {
      return whole | T{part & mask} << (shift % (8 * sizeof(T)));
    });
  });
  Slot whole = decoder.constant(0, type.bytes);
  for (size_t index = 0; index < parts.size(); ++index) {
    whole = decoder.compute(insert, type.bytes,
                            {whole, decoder.source(parts[index], part),
                             decoder.constant(all_lanes >> (32 - (8 * part.bytes))),
                             decoder.constant(index * 8 * part.bytes)});
  }
  deliver(decoder, whole, type);
}

void decode_unpack(Decoder& decoder, Type type, const std::vector<Operand>& parts) {
  const Type part{Type::bits, static_cast<uint8_t>(type.bytes / parts.size())};
  const Handler extract = with_bits(type, []<class T>(T) {
    return each([](T whole, uint32_t shift) {
      return static_cast<uint32_t>(whole >> (shift % (8 * sizeof(T))));
    });
  });
  const Slot whole = decoder.source(1, type);
  for (size_t index = 0; index < parts.size(); ++index) {
    if (parts[index].name == "_") continue;
    decoder.emit(extract, decoder.result(parts[index], part),
                 {whole, decoder.constant(index * 8 * part.bytes)});
  }
}

/// Time passes, so that a kernel that waits for it ends.
template <class Bits>
void read_clock(Warp& warp, const Op& op) {
  std::array<Bits, lanes> ticks;
  ticks.fill(static_cast<Bits>(1000 * (warp.run->loops + ++warp.run->now)));
  assign(warp, op.result, ticks.data());
}

void decode_move(Decoder& decoder) {
  const Type type = decoder.take_type();
  for (const size_t side : {0, 1}) {
    const std::vector<Operand>& parts = decoder.operand(side).parts;
    if (parts.size() < 2) continue;
    if ((parts.size() != 2 && parts.size() != 4) || parts.size() > type.bytes) Decoder::lacks();
    return side == 0 ? decode_unpack(decoder, type, parts) : decode_pack(decoder, type, parts);
  }
  const std::string_view name = decoder.operand(1).name;
  if (name.starts_with("%clock") || name.starts_with("%globaltimer")) {
    decoder.emit(type.bytes == 8 ? read_clock<uint64_t> : read_clock<uint32_t>,
                 decoder.result(0, type));
    return;
  }
  const Slot from = decoder.source(1, type);
  decoder.emit(resize(decoder.result(0, type), type.bytes, from, type.bytes, false));
}

/// As 64 bits, or as 32 for a type of less.
Slot extended(Decoder& decoder, Slot slot, Type type) {
  if (type.bytes >= 4) return slot;
  const Handler run =
      type.is_signed()
          ? each([](uint32_t a, uint32_t rest) {
              return static_cast<int32_t>(a << rest % 32) >> rest % 32;
            })
          : each([](uint32_t a, uint32_t rest) { return a << rest % 32 >> rest % 32; });
  return decoder.compute(run, 4, {slot, decoder.constant(32 - (8 * type.bytes))});
}

Type at_least_32(Type type) { return {type.kind, std::max<uint8_t>(type.bytes, 4)}; }

std::pair<int64_t, uint64_t> range_of(Type type) {
  const uint64_t most = UINT64_MAX >> (64 - (8 * type.bytes) + (type.is_signed() ? 1 : 0));
  return {type.is_signed() ? ~most : 0, most};
}

void convert_integer(Decoder& decoder, Type to, Type from) {
  Slot slot = extended(decoder, decoder.source(1, from), from);
  from = at_least_32(from);
  if (decoder.take("sat")) {
    const auto [least, most] = range_of(to);
    const Handler run = with_integer(from, []<class T>(T) {
      return each_active([](T a, int64_t least, uint64_t most) {
        return static_cast<int64_t>(std::clamp<__int128_t>(a, least, most));
      });
    });
    slot = decoder.compute(run, 8, {slot, decoder.constant(least, 8), decoder.constant(most, 8)});
    from.bytes = 8;
  }
  const Slot resized = decoder.temporary(to.bytes);
  decoder.emit(resize(resized, at_least_32(to).bytes, slot, from.bytes, from.is_signed()));
  deliver(decoder, extended(decoder, resized, to), to);
}

/// `.rni` and its like, if there is one.
Slot whole_number(Decoder& decoder, Slot slot, Type type) {
  const int way = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
  if (way < 0) return slot;
  const Handler run = with_real(type, [&]<class T>(T) {
    return std::array{
        each([](T a) { return std::nearbyint(a); }), each([](T a) { return std::trunc(a); }),
        each([](T a) { return std::floor(a); }), each([](T a) { return std::ceil(a); })}[way];
  });
  return decoder.compute(run, type.bytes, {slot});
}

void convert_to_integer(Decoder& decoder, Type to, Type from) {
  decoder.take("sat");
  const Type wide = computed_as(from);
  const Slot slot = widened(decoder, decoder.source(1, from), from, 0, decoder.take("ftz"));
  const auto [least, most] = range_of(to);
  const uint64_t of_nan = from == f64 || to.bytes == 8 ? uint64_t{1} << ((8 * to.bytes) - 1) : 0;
  const Handler run = with_real(wide, []<class T>(T) {
    return each_active([](T a, int64_t least, uint64_t most, uint64_t of_nan) {
      if (std::isnan(a)) return of_nan;
      if (a >= static_cast<T>(most)) return most;
      if (a <= static_cast<T>(least)) return static_cast<uint64_t>(least);
      return a < 0 ? static_cast<uint64_t>(static_cast<int64_t>(a)) : static_cast<uint64_t>(a);
    });
  });
  const Slot whole = decoder.compute(run, 8,
                                     {whole_number(decoder, slot, wide), decoder.constant(least, 8),
                                      decoder.constant(most, 8), decoder.constant(of_nan, 8)});
  if (to.bytes == 8) return deliver(decoder, whole, to);
  const Slot narrow =
      decoder.compute(each([](uint64_t a) { return static_cast<uint32_t>(a); }), 4, {whole});
  deliver(decoder, extended(decoder, narrow, to), to);
}

/// To `computed_as(to)`, from an integer or a double: in the host's rounding, or to odd.
Handler real_maker(Type to, Type from, bool is_directed) {
  const auto make = [&]<class From>(From) {
    if (to != f32 && to != f64) {
      return each_active([](From a) {
        const auto near = static_cast<double>(a);
        return to_odd_float(near, static_cast<double>(static_cast<long double>(a) - near));
      });
    }
    return with_real(to, [&]<class To>(To) {
      // Compilers convert an unsigned number by a sum, which only rounds right to nearest.
      return is_directed ? each_active([](From a) {
        const volatile long double exact = a;
        return static_cast<To>(exact);
      })
                         : each([](From a) { return static_cast<To>(a); });
    });
  };
  return from == f64 ? make(double{}) : with_integer(from, make);
}

Slot convert_to_real(Decoder& decoder, Slot slot, Type to, Type from, const Narrowing& how,
                     bool flushes) {
  const Type wide = computed_as(to);
  if (from.is_integer()) {
    slot = extended(decoder, slot, from);
    from = at_least_32(from);
  } else {
    slot = widened(decoder, slot, from, 0, flushes && from == f32);
    from = computed_as(from);
    slot = whole_number(decoder, slot, from);
  }
  if (from == f32 && wide == f64) {
    slot = decoder.compute(each([](float a) { return double{a}; }), 8, {slot});
  } else if (from != wide) {
    const bool is_directed = to == wide && how.rounding != Rounding::nearest;
    if (is_directed) emit_rounding(decoder, how.rounding);
    slot = decoder.compute(real_maker(to, from, is_directed), wide.bytes, {slot});
    if (is_directed) emit_rounding(decoder, Rounding::nearest);
  }
  return narrowed(decoder, slot, to, how);
}

void decode_saturating_pack(Decoder& decoder) {
  decoder.take("sat");
  const int form = decoder.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  if (form < 0) Decoder::lacks();
  decoder.take("s32");
  const Slot rest = decoder.take("b32") ? decoder.source(3, b32) : decoder.constant(0);
  const Handler run = each_active([](int32_t a, int32_t b, uint32_t rest, uint32_t form) {
    const uint32_t bits = 2 << (form / 2);
    const int32_t least = form % 2 == 1 ? -(1 << (bits - 1)) : 0;
    const int32_t mask = (1 << bits) - 1;
    const auto field = [&](int32_t value) { return std::clamp(value, least, least + mask) & mask; };
    return static_cast<uint32_t>((uint64_t{rest} << bits | field(a)) << bits | field(b));
  });
  decoder.emit(run, decoder.result(0, b32),
               {decoder.source(1, b32), decoder.source(2, b32), rest, decoder.constant(form)});
}

void decode_convert(Decoder& decoder) {
  if (decoder.take("pack")) return decode_saturating_pack(decoder);
  const Type to = decoder.take_type();
  const Type from = decoder.take_type();
  if (from.is_pair || from.kind > Type::bfloat || to == predicate) Decoder::lacks();
  if (to.is_integer()) {
    return from.is_integer() ? convert_integer(decoder, to, from)
                             : convert_to_integer(decoder, to, from);
  }
  const bool flushes = decoder.take("ftz");
  const Narrowing how{decoder.take("rna") ? Rounding::nearest_away : take_rounding(decoder),
                      flushes && to == f32, decoder.take("sat"), decoder.take("relu"),
                      decoder.take("satfinite")};
  if (how.rounding == Rounding::nearest_away && to.kind != Type::tf32) Decoder::lacks();
  const auto converted = [&](size_t index) {
    return convert_to_real(decoder, decoder.source(index, from), to, from, how, flushes);
  };
  const Slot first = converted(1);
  deliver(decoder, to.is_pair ? paired(decoder, converted(2), first) : first, to);
}

uint64_t window_of(Space space) {
  if (space == Space::shared) return window::shared;
  return space == Space::local || space == Space::param ? window::local : 0;
}

void decode_convert_address(Decoder& decoder) {
  const bool is_from_generic = decoder.take("to");
  const uint64_t base = window_of(decoder.take_space());
  const Type type = decoder.take_type();
  const Slot from = decoder.source(1, type);
  if (base == 0 || type.bytes != 8) {
    decoder.emit(resize(decoder.result(0, type), type.bytes, from, type.bytes, false));
    return;
  }
  decoder.emit(each([](uint64_t a, uint64_t base) { return base | static_cast<uint32_t>(a); }),
               decoder.result(0, type), {from, decoder.constant(is_from_generic ? 0 : base, 8)});
}

void decode_is_in_space(Decoder& decoder) {
  const Space space = decoder.take_space();
  if (space == Space::constant || space == Space::param) Decoder::lacks();
  const Slot base = decoder.constant(window_of(space), 8);
  decoder
      .apply(each([](uint64_t a, uint64_t base) { return window::of(a) == base; }), predicate,
             {b64})
      .sources[1] = base;
}

}  // namespace

Instructions conversion_instructions() {
  return {{"mov", decode_move},
          {"cvt", decode_convert},
          {"cvta", decode_convert_address},
          {"isspacep", decode_is_in_space}};
}

}  // namespace sf::simt
