#include "fuzz/simt/instructions/fragments.h"

#include <algorithm>

#include "fuzz/simt/instructions/numbers.h"

namespace sf::simt {
namespace {

/// Every type's products are exact in it, but for those of f64.
using Matrix = std::array<double, size_t{32} * 32>;

template <Element element>
double number_in(uint64_t bits, int index) {
  if constexpr (element == Element::f16) return from_half(bits >> (16 * index));
  if constexpr (element == Element::bf16) return from_bfloat(bits >> (16 * index));
  if constexpr (element == Element::tf32)
    return value_of<float>(tf32.is_rounded ? bits & 0xFFFFE000 : bits);
  if constexpr (element == Element::f32) return value_of<float>(bits);
  if constexpr (element == Element::f64) return value_of<double>(bits);
  const int width = bits_in(element);
  const auto at_top = static_cast<uint32_t>(bits << (32 - (width * (index + 1))));
  if (element == Element::u8 || element == Element::u4) return at_top >> (32 - width);
  return static_cast<int32_t>(at_top) >> (32 - width);
}

template <Element element>
void unpack_as(const Warp& warp, const Fragment& fragment, Matrix& matrix, bool transposes) {
  const int row_step = transposes ? 1 : fragment.columns;
  const int column_step = transposes ? fragment.rows : 1;
  const int count = fragment.per_register();
  for (int index = 0; index < fragment.needed_registers(); ++index) {
    const auto [first_row, first_column] = fragment.position(0, index);
    const int lane_step = fragment.position(1, index).second - first_column;
    for (int lane = 0; lane < lanes; ++lane) {
      const uint64_t bits =
          warp.value(fragment.registers[index], register_type(element).bytes, lane);
      double* to = &matrix[((first_row + (lane / 4)) * row_step) +
                           ((first_column + (lane % 4 * lane_step)) * column_step)];
      for (int part = 0; part < count; ++part)
        to[part * column_step] = number_in<element>(bits, part);
    }
  }
}

template <size_t... element>
constexpr auto unpackers(std::index_sequence<element...> /*all*/) {
  return std::array{unpack_as<static_cast<Element>(element)>...};
}

void unpack(const Warp& warp, const Fragment& fragment, Matrix& matrix, bool transposes = false) {
  constexpr auto all = unpackers(std::make_index_sequence<static_cast<size_t>(Element::s32) + 1>());
  all[static_cast<size_t>(fragment.element)](warp, fragment, matrix, transposes);
}

uint32_t packed(Element element, const double* numbers, bool saturates) {
  if (element == Element::f32) return bits_of(static_cast<float>(*numbers));
  if (element == Element::f16)
    return to_half(to_odd_float(numbers[0])) | to_half(to_odd_float(numbers[1])) << 16;
  const auto sum = static_cast<int64_t>(*numbers);
  return saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum;
}

}  // namespace

Element take_element(Decoder& decoder) {
  const int position =
      decoder.take_one_of({"f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s4", "u4", "s32"});
  if (position < 0) Decoder::lacks();
  return static_cast<Element>(position);
}

int bits_in(Element element) {
  constexpr std::array bits = {16, 16, 32, 32, 64, 8, 8, 4, 4, 32};
  return bits[static_cast<size_t>(element)];
}

MatrixShape take_shape(Decoder& decoder) {
  constexpr std::array<MatrixShape, 12> shapes = {{{8, 8, 4},
                                                   {8, 8, 16},
                                                   {8, 8, 32},
                                                   {16, 8, 4},
                                                   {16, 8, 8},
                                                   {16, 8, 16},
                                                   {16, 8, 32},
                                                   {16, 8, 64},
                                                   {16, 16, 16},
                                                   {16, 16, 8},
                                                   {8, 32, 16},
                                                   {32, 8, 16}}};
  const int position = decoder.take_one_of({"m8n8k4", "m8n8k16", "m8n8k32", "m16n8k4", "m16n8k8",
                                            "m16n8k16", "m16n8k32", "m16n8k64", "m16n16k16",
                                            "m16n16k8", "m8n32k16", "m32n8k16"});
  if (position < 0) Decoder::lacks();
  return shapes[position];
}

/// Each register holds a tile of 8 rows, with 4 lanes to a row. Tiles go down first, and then
/// across.
std::pair<int, int> Fragment::position(int lane, int index) const {
  const int run = is_accumulator ? 2 : per_register();
  const int registers_per_tile = run / per_register();
  const int tile = index / registers_per_tile;
  const int tiles_down = rows / 8;
  return {(tile % tiles_down * 8) + (lane / 4),
          (((tile / tiles_down * 4) + (lane % 4)) * run) + (index % registers_per_tile)};
}

uint32_t add_fragment(Decoder& decoder, const Fragment& fragment) {
  const int run = fragment.is_accumulator ? 2 : fragment.per_register();
  if (fragment.columns % (4 * run) != 0 || run < fragment.per_register() ||
      std::ssize(fragment.registers) < fragment.needed_registers()) {
    Decoder::lacks();
  }
  const uint32_t start = decoder.add_list(std::array<uint32_t, 5>{
      static_cast<uint32_t>(fragment.element), static_cast<uint32_t>(fragment.rows),
      static_cast<uint32_t>(fragment.columns), fragment.is_accumulator,
      static_cast<uint32_t>(fragment.registers.size())});
  decoder.add_list(fragment.registers);
  return start;
}

Fragment fragment_at(const uint32_t*& list) {
  const Fragment fragment{static_cast<Element>(list[0]),
                          static_cast<int>(list[1]),
                          static_cast<int>(list[2]),
                          list[3] != 0,
                          {list + 5, list[4]}};
  list += 5 + list[4];
  return fragment;
}

void multiply_matrices(Warp& warp, const Op& op) {
  if (!has_converged(warp, op)) return;
  const uint32_t* list = warp.list(op);
  const Fragment d = fragment_at(list);
  const Fragment left = fragment_at(list);
  tf32.was_used = tf32.was_used || left.element == Element::tf32;
  Matrix a;
  Matrix b;
  Matrix sums;
  unpack(warp, left, a);
  unpack(warp, fragment_at(list), b, true);
  unpack(warp, fragment_at(list), sums);
  for (int row = 0; row < d.rows; ++row) {
    for (int first = 0; first < d.columns; first += 8) {
      std::array<double, 8> part;
      std::copy_n(&sums[(row * d.columns) + first], 8, part.begin());
      for (int k = 0; k < left.columns; ++k) {
        const double* along = &b[(k * d.columns) + first];
        for (int column = 0; column < 8; ++column) {
          part[column] = std::fma(a[(row * left.columns) + k], along[column], part[column]);
        }
      }
      std::ranges::copy(part, &sums[(row * d.columns) + first]);
    }
  }
  for (int index = 0; index < d.needed_registers(); ++index) {
    const auto [row, column] = d.position(0, index);
    for (int lane = 0; lane < lanes; ++lane) {
      const double* numbers = &sums[((row + (lane / 4)) * d.columns) + column + (lane % 4 * 2)];
      if (d.element == Element::f64) {
        warp.at<double>(d.registers[index])[lane] = *numbers;
      } else {
        warp.at<uint32_t>(d.registers[index])[lane] = packed(d.element, numbers, op.mode != 0);
      }
    }
  }
}

}  // namespace sf::simt
