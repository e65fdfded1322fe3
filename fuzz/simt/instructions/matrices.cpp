// `mma`, `ldmatrix` and `movmatrix`. A product is summed in double precision, and rounded once.
#include <algorithm>

#include "fuzz/simt/instructions/fragments.h"

namespace sf::simt {
namespace {

/// 8 x 8, with 16 bits to an element.
using Tile = std::array<uint16_t, 64>;

void assign_tile(Warp& warp, Slot slot, const Tile& tile, bool transposes) {
  Tile ordered = tile;
  for (size_t at = 0; transposes && at < tile.size(); ++at)
    ordered[at] = tile[(at % 8 * 8) + (at / 8)];
  std::memcpy(warp.at<uint32_t>(slot), ordered.data(), sizeof ordered);
}

/// Each of the first lanes gives the address of a row.
void load_matrices(Warp& warp, const Op& op) {
  if (!has_converged(warp, op)) return;
  const MemoryMode mode = memory_mode(op);
  Transfer transfer = transfer_of(warp, op, 16);
  transfer.mask = all_lanes >> (lanes - (8 * mode.elements));
  std::array<Tile, 4> tiles;
  load(warp, op, transfer, reinterpret_cast<std::byte*>(tiles.data()));
  for (size_t index = 0; index < mode.elements; ++index) {
    assign_tile(warp, warp.list(op)[index], tiles[index], mode.kind != 0);
  }
}

void take_convergence(Decoder& decoder) {
  if (!decoder.take("sync") || !decoder.take("aligned")) Decoder::lacks();
}

void decode_load_matrices(Decoder& decoder) {
  take_convergence(decoder);
  if (!decoder.take("m8n8") || !decoder.take("b16")) Decoder::lacks();
  const uint32_t count = 1 << std::max(decoder.take_one_of({"x1", "x2", "x4"}), 0);
  Op op = addressing(decoder, 1, decoder.take_space(),
                     {.elements = count, .kind = decoder.take("trans")});
  op.run = load_matrices;
  op.list = decoder.add_list(results_in(decoder, 0, count, b32));
  decoder.emit(op);
}

void decode_move_matrix(Decoder& decoder) {
  take_convergence(decoder);
  if (!decoder.take("m8n8") || !decoder.take("trans") || !decoder.take("b16")) Decoder::lacks();
  const Handler run = [](Warp& warp, const Op& op) {
    if (!has_converged(warp, op)) return;
    Tile tile;
    std::memcpy(tile.data(), warp.at<uint32_t>(op.sources[0]), sizeof tile);
    assign_tile(warp, op.result, tile, true);
  };
  decoder.apply(run, b32, {b32});
}

void decode_multiply_matrices(Decoder& decoder) {
  take_convergence(decoder);
  const auto [m, n, k] = take_shape(decoder);
  if (decoder.take_one_of({"row", "col"}) != 0 || !decoder.take("col")) Decoder::lacks();
  decoder.take("rn");
  std::array<Fragment, 4> fragments = {{{take_element(decoder), m, n, true},
                                        {take_element(decoder), m, k, false},
                                        {take_element(decoder), n, k, false},
                                        {take_element(decoder), m, n, true}}};
  emit_product(decoder, fragments);
}

}  // namespace

void emit_product(Decoder& decoder, std::array<Fragment, 4> fragments) {
  std::array<std::vector<Slot>, 4> registers;
  for (size_t index = 0; index < fragments.size(); ++index) {
    const size_t count = std::max<size_t>(decoder.operand(index).parts.size(), 1);
    const Type type = register_type(fragments[index].element);
    registers[index] =
        index == 0 ? results_in(decoder, 0, count, type) : sources_in(decoder, index, count, type);
    fragments[index].registers = registers[index];
  }
  const Element result = fragments[0].element;
  const bool is_integer = fragments[1].element >= Element::s8;
  if (result == Element::bf16 || result == Element::tf32 ||
      std::ranges::any_of(fragments, [&](const Fragment& one) {
        return (one.element >= Element::s8) != is_integer;
      })) {
    Decoder::lacks();
  }
  const uint32_t list = add_fragment(decoder, fragments[0]);
  for (const Fragment& fragment : std::span(fragments).subspan(1)) add_fragment(decoder, fragment);
  decoder.emit({.run = multiply_matrices, .mode = decoder.take("satfinite"), .list = list});
}

Instructions matrix_instructions() {
  return {{"mma", decode_multiply_matrices},
          {"ldmatrix", decode_load_matrices},
          {"movmatrix", decode_move_matrix},
          {"wmma", decode_wmma}};
}

}  // namespace sf::simt
