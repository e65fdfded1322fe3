// The instructions of <mma.h>. The ISA leaves their layout open, so it is that of `mma`.
#include "fuzz/simt/instructions/fragments.h"

namespace sf::simt {
namespace {

constexpr unsigned stores = 1;
constexpr unsigned is_transposed = 2;

/// `sources[1]` has the elements between rows in memory.
void move_fragment(Warp& warp, const Op& op) {
  if (!has_converged(warp, op)) return;
  const uint32_t* list = warp.list(op);
  const Fragment fragment = fragment_at(list);
  const uint32_t kind = memory_mode(op).kind;
  const uint32_t size = bits_in(fragment.element) / 8;
  const size_t register_bytes = register_type(fragment.element).bytes;
  const Transfer start = transfer_of(warp, op, size);
  const uint64_t stride = *warp.at<uint32_t>(op.sources[1]);
  for (int index = 0; index < std::ssize(fragment.registers); ++index) {
    for (int part = 0; part < fragment.per_register(); ++part) {
      Transfer transfer = start;
      std::array<std::byte, size_t{lanes} * 8> values;
      const auto in_register = [&](int lane) {
        return warp.at<std::byte>(fragment.registers[index]) + (lane * register_bytes) +
               (size_t{size} * part);
      };
      for (int lane = 0; lane < lanes; ++lane) {
        auto [row, column] = fragment.position(lane, index % fragment.needed_registers());
        column += part;
        if ((kind & is_transposed) != 0) std::swap(row, column);
        transfer.addresses[lane] += ((row * stride) + column) * size;
        std::memcpy(&values[size_t{size} * lane], in_register(lane), size);
      }
      if ((kind & stores) != 0) {
        store(warp, op, transfer, values.data());
        continue;
      }
      load(warp, op, transfer, values.data());
      for (int lane = 0; lane < lanes; ++lane)
        std::memcpy(in_register(lane), &values[size_t{size} * lane], size);
    }
  }
  // Which lane moves which element is the warp's own affair.
  warp.known[warp.index] = warp.met = ++warp.run->now;
}

void order_and_move_fragment(Warp& warp, const Op& op) {
  if (warp.mask == all_lanes) warp.known[warp.index] = ++warp.run->now;
  move_fragment(warp, op);
}

void decode_move_fragment(Decoder& decoder, const MatrixShape& shape, bool is_store) {
  const int which = decoder.take_one_of({"a", "b", "c", "d"});
  const bool is_by_column = decoder.take_one_of({"row", "col"}) == 1;
  Fragment fragment{take_element(decoder), which == 1 ? shape.n : shape.m,
                    which >= 2 ? shape.n : shape.k, which >= 2};
  if (which < 0 || bits_in(fragment.element) < 8) Decoder::lacks();
  const bool transposes = is_by_column != (which == 1);
  const Type type = register_type(fragment.element);
  const size_t count = std::max<size_t>(decoder.operand(is_store ? 1 : 0).parts.size(), 1);
  const std::vector<Slot> registers =
      is_store ? sources_in(decoder, 1, count, type) : results_in(decoder, 0, count, type);
  fragment.registers = registers;
  Op op = addressing(decoder, is_store ? 0 : 1, decoder.take_space(),
                     {.kind = (is_store ? stores : 0U) | (transposes ? is_transposed : 0U)});
  op.run = order_and_move_fragment;
  op.sources[1] = decoder.operand_count() > 2
                      ? decoder.source(2, b32)
                      : decoder.constant(transposes ? fragment.rows : fragment.columns);
  op.list = add_fragment(decoder, fragment);
  decoder.emit(op);
}

}  // namespace

void decode_wmma(Decoder& decoder) {
  decoder.take("sync");
  decoder.take("aligned");
  const MatrixShape shape = take_shape(decoder);
  const int action = decoder.take_one_of({"load", "store", "mma"});
  if (action != 2) return decode_move_fragment(decoder, shape, action == 1);
  while (decoder.take_one_of({"row", "col", "rn"}) >= 0) {
  }
  const Element result = take_element(decoder);
  Element a = take_element(decoder);
  Element b = Element::f16;
  Element c = a;
  // With operands of f16, only the types of D and C are written.
  if (a != Element::f16 && a != Element::f32) {
    b = take_element(decoder);
    c = take_element(decoder);
  } else {
    a = Element::f16;
  }
  const auto [m, n, k] = shape;
  emit_product(decoder,
               {{{result, m, n, true}, {a, m, k, false}, {b, n, k, false}, {c, m, n, true}}});
}

}  // namespace sf::simt
