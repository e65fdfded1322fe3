// A matrix in a warp's registers.
#pragma once

#include "fuzz/simt/instructions/addresses.h"

namespace sf::simt {

enum class Element : uint8_t { f16, bf16, tf32, f32, f64, s8, u8, s4, u4, s32 };

Element take_element(Decoder& decoder);
int bits_in(Element element);
/// Of the registers that hold it.
inline Type register_type(Element element) { return element == Element::f64 ? f64 : b32; }

struct MatrixShape {
  int m;
  int n;
  int k;
};
MatrixShape take_shape(Decoder& decoder);

/// B is kept transposed, as N x K.
struct Fragment {
  Element element;
  int rows;
  int columns;
  /// Laid out as `mma` wants a result, and not an operand.
  bool is_accumulator;
  /// Each register's slot. `wmma` has more than the matrix needs, and repeats it in them.
  std::span<const Slot> registers;

  int per_register() const { return std::max(32 / bits_in(element), 1); }
  int needed_registers() const { return rows * columns / lanes / per_register(); }
  /// The row and the column of the first element in a lane's register. The rest follow in that row.
  std::pair<int, int> position(int lane, int index) const;
};

/// For `Op::list`, and back.
uint32_t add_fragment(Decoder& decoder, const Fragment& fragment);
Fragment fragment_at(const uint32_t*& list);

/// The list holds D, A, B and C. With `mode`, integers saturate.
void multiply_matrices(Warp& warp, const Op& op);

/// Of D, A, B and C, whose registers it takes from the operands.
void emit_product(Decoder& decoder, std::array<Fragment, 4> fragments);
void decode_wmma(Decoder& decoder);

}  // namespace sf::simt
