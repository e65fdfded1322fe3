// Comparison and selection.
#include "fuzz/simt/instructions/numbers.h"

namespace sf::simt {
namespace {

/// A comparison is the set of these for which it holds.
enum Relation : uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

uint32_t take_comparison(Decoder& decoder) {
  // The position of each name, plus one, is its set.
  const int position = decoder.take_one_of(
      {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  if (position >= 0) return position + 1;
  constexpr std::array<uint32_t, 4> of_unsigned = {less, less | equal, greater, greater | equal};
  const int other = decoder.take_one_of({"lo", "ls", "hi", "hs"});
  if (other < 0) Decoder::lacks();
  return of_unsigned[other];
}

template <class T>
Handler comparer(T /*zero*/) {
  return each([](T a, T b, uint32_t relations) {
    const uint32_t relation = a < b ? less : a == b ? equal : a > b ? greater : unordered;
    return (relation & relations) != 0;
  });
}

/// It also tells a fuzzer what the first and the last active lane compare.
template <class T>
Handler traced_comparer(T /*zero*/) {
  return [](Warp& warp, const Op& op) {
    if (on_comparison != nullptr) {
      // As if an instruction took 12 bytes, since the log tells neighbours by their distance.
      const uint64_t place = 12 * (reinterpret_cast<uintptr_t>(&op) / sizeof(Op));
      for (const int lane :
           {std::countr_zero(warp.mask), lanes - 1 - std::countl_zero(warp.mask)}) {
        const auto operand = [&](size_t index) {
          return static_cast<std::make_signed_t<T>>(warp.at<Stored<T>>(op.sources[index])[lane]);
        };
        on_comparison(place, operand(0), operand(1), op.sources[1] % 2 == 1);
      }
    }
    comparer(T{})(warp, op);
  };
}

struct Comparison {
  Type type;
  uint32_t relations;
  bool flushes;
  /// -1, or 0 to 2 for `and`, `or` and `xor` with the fourth operand.
  int logic;
};

Comparison take_all(Decoder& decoder, Type type) {
  return {type, take_comparison(decoder), decoder.take("ftz"),
          decoder.take_one_of({"and", "or", "xor"})};
}

Slot compare(Decoder& decoder, const Comparison& how, int half) {
  std::array<Slot, 4> sources = {decoder.source(1, how.type), decoder.source(2, how.type),
                                 decoder.constant(how.relations)};
  if (how.type.is_integer()) {
    const auto make = [](auto zero) { return traced_comparer(zero); };
    return decoder.compute(with_integer(how.type, make), 4, sources);
  }
  const auto make = [](auto zero) { return comparer(zero); };
  for (Slot& slot : std::span(sources).first(2))
    slot = widened(decoder, slot, how.type, half, how.flushes);
  return decoder.compute(with_real(computed_as(how.type), make), 4, sources);
}

Slot combine(Decoder& decoder, const Comparison& how, Slot truth) {
  if (how.logic < 0) return truth;
  const std::array runs = {each([](uint32_t a, uint32_t b) { return a & b; }),
                           each([](uint32_t a, uint32_t b) { return a | b; }),
                           each([](uint32_t a, uint32_t b) { return a ^ b; })};
  return decoder.compute(runs[how.logic], 4, {truth, decoder.source(3, predicate)});
}

void decode_set_predicate(Decoder& decoder) {
  const Comparison how = take_all(decoder, decoder.take_type());
  const Slot truth = compare(decoder, how, 0);
  const Operand& results = decoder.operand(0);
  if (results.kind != Operand::pair)
    return deliver(decoder, combine(decoder, how, truth), predicate);
  const Slot other = how.type.is_pair
                         ? compare(decoder, how, 1)
                         : decoder.compute(each([](uint32_t a) { return ~a; }), 4, {truth});
  const std::array slots = {combine(decoder, how, truth), combine(decoder, how, other)};
  for (size_t index = 0; index < slots.size(); ++index) {
    decoder.emit(
        resize(decoder.result(results.parts[index], predicate), 4, slots[index], 4, false));
  }
}

void decode_set(Decoder& decoder) {
  const Type result = decoder.take_type();
  const Comparison how = take_all(decoder, decoder.take_type());
  if (result.bytes == 8) Decoder::lacks();
  uint32_t yes = result.kind == Type::bfloat ? 0x3F80 : result == f32 ? 0x3F800000 : 0x3C00;
  if (result.is_integer()) yes = all_lanes;
  const auto value_for = [&](int half) {
    const Slot truth = combine(decoder, how, compare(decoder, how, half));
    return decoder.compute(each([](uint32_t a, uint32_t b) { return a & b; }), 4,
                           {truth, decoder.constant(yes)});
  };
  const Slot low = value_for(0);
  deliver(decoder, how.type.is_pair ? paired(decoder, low, value_for(1)) : low, result);
}

void decode_select(Decoder& decoder) {
  const Type type = decoder.take_type();
  Slot condition = 0;
  if (decoder.opcode() == "slct") {
    const Type of_sign = decoder.take_type();
    const Slot sign = decoder.source(3, of_sign);
    condition = of_sign == f32
                    ? decoder.compute(each([](float a) { return a >= 0; }), 4,
                                      {widened(decoder, sign, f32, 0, decoder.take("ftz"))})
                    : decoder.compute(each([](int32_t a) { return a >= 0; }), 4, {sign});
  } else {
    condition = decoder.source(3, predicate);
  }
  const Handler run = with_bits(type, []<class T>(T) {
    return each([](T a, T b, uint32_t condition) { return condition != 0 ? a : b; });
  });
  Op& op = decoder.emit(run, decoder.result(0, type),
                        {decoder.source(1, type), decoder.source(2, type), condition});
  if (type.is_integer() && type.bytes >= 4)
    op.arithmetic = {Arithmetic::select, type.bytes, type.bytes};
}

}  // namespace

Instructions comparison_instructions() {
  return {{"setp", decode_set_predicate},
          {"set", decode_set},
          {"selp", decode_select},
          {"slct", decode_select}};
}

}  // namespace sf::simt
