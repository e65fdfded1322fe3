// Loads and stores.
#include "fuzz/simt/instructions/addresses.h"

namespace sf::simt {
namespace {

using Values = std::array<std::byte, size_t{lanes} * 16>;

/// From each lane's elements, `stride` apart, to the registers of the operation's list.
template <class T>
void scatter(Warp& warp, const Op& op, const std::byte* values, size_t stride) {
  const uint32_t* slots = warp.list(op);
  for (size_t element = 0; element < memory_mode(op).elements; ++element) {
    std::array<Stored<T>, lanes> bits;
    for (int lane = 0; lane < lanes; ++lane) {
      T value;
      std::memcpy(&value, values + (lane * stride) + (element * sizeof(T)), sizeof(T));
      bits[lane] = bits_of(value);
    }
    assign(warp, slots[element], bits.data());
  }
}

template <class T>
void collect(const Warp& warp, const Op& op, std::byte* values, size_t stride) {
  const uint32_t* slots = warp.list(op);
  for (size_t element = 0; element < memory_mode(op).elements; ++element) {
    const auto* bits = warp.at<const Stored<T>>(slots[element]);
    for (const int lane : Each(warp.mask)) {
      const auto value = static_cast<T>(bits[lane]);
      std::memcpy(values + (lane * stride) + (element * sizeof(T)), &value, sizeof(T));
    }
  }
}

template <class T>
void run_load(Warp& warp, const Op& op) {
  const Transfer transfer = transfer_of(warp, op, sizeof(T) * memory_mode(op).elements);
  Values values;
  load(warp, op, transfer, values.data());
  scatter<T>(warp, op, values.data(), transfer.size);
}

template <class T>
void run_store(Warp& warp, const Op& op) {
  const Transfer transfer = transfer_of(warp, op, sizeof(T) * memory_mode(op).elements);
  Values values;
  collect<T>(warp, op, values.data(), transfer.size);
  store(warp, op, transfer, values.data());
}

// A parameter by its name needs no check.

template <class T>
void load_argument(Warp& warp, const Op& op) {
  scatter<T>(warp, op, warp.run->launch.arguments.data() + op.offset, 0);
}

template <class T>
void load_from_frame(Warp& warp, const Op& op) {
  scatter<T>(warp, op, warp.frames.data() + op.offset, warp.program().frame_bytes);
}

template <class T>
void store_to_frame(Warp& warp, const Op& op) {
  collect<T>(warp, op, warp.frames.data() + op.offset, warp.program().frame_bytes);
}

template <class T>
Handler mover(bool is_store, const std::optional<Variable>& variable) {
  if (!variable) return is_store ? run_store<T> : run_load<T>;
  if (variable->is_argument && is_store) Decoder::lacks();
  if (variable->is_argument) return load_argument<T>;
  return is_store ? store_to_frame<T> : load_from_frame<T>;
}

void decode_transfer(Decoder& decoder) {
  const bool is_store = decoder.opcode() == "st";
  take_cache_hints(decoder);
  const Space space = decoder.take_space();
  const Manner manner = take_manner(decoder, Manner::plain);
  const uint32_t count = 1 << (decoder.take_one_of({"v2", "v4", "v8"}) + 1);
  const Type type = decoder.take_type();
  const uint64_t size = uint64_t{count} * type.bytes;
  if (size > 16) Decoder::lacks();
  const MemoryMode mode{.elements = count, .manner = static_cast<uint32_t>(manner)};

  const size_t position = is_store ? 0 : 1;
  const Operand& address = decoder.operand(position);
  std::optional<Variable> variable = decoder.frame_variable(address);
  if (variable && (address.bits > variable->size || size > variable->size - address.bits))
    variable.reset();
  Op op = variable ? Op{.mode = std::bit_cast<uint32_t>(mode),
                        .offset = static_cast<int64_t>(variable->offset + address.bits)}
                   : addressing(decoder, position, space, mode);
  op.list = decoder.add_list(is_store ? sources_in(decoder, 1, count, type)
                                      : results_in(decoder, 0, count, type));
  const bool extends = type.is_signed() && !is_store;
  if (type.bytes == 1) {
    op.run = extends ? mover<int8_t>(is_store, variable) : mover<uint8_t>(is_store, variable);
  } else if (type.bytes == 2) {
    op.run = extends ? mover<int16_t>(is_store, variable) : mover<uint16_t>(is_store, variable);
  } else {
    op.run = with_bits(type, [&]<class T>(T) { return mover<T>(is_store, variable); });
  }
  decoder.emit(op);
}

/// It cannot fault, and changes no result.
void decode_hint(Decoder& decoder) {
  while (!decoder.take_starting("").empty()) {
  }
}

}  // namespace

Instructions memory_instructions() {
  return {{"ld", decode_transfer},       {"ldu", decode_transfer},       {"st", decode_transfer},
          {"cp", decode_async_copy},     {"prefetch", decode_hint},      {"prefetchu", decode_hint},
          {"createpolicy", decode_hint}, {"applypriority", decode_hint}, {"pmevent", decode_hint}};
}

}  // namespace sf::simt
