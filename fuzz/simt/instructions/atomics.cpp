// Atomics and fences. Lanes take their turns in order.
#include "fuzz/simt/instructions/addresses.h"
#include "fuzz/simt/instructions/numbers.h"

namespace sf::simt {
namespace {

enum AtomicKind : uint8_t {
  add,
  bit_and,
  bit_or,
  bit_xor,
  least,
  greatest,
  increase,
  decrease,
  exchange,
  compare_swap
};

template <class T>
T combined(uint32_t kind, T old, T value, T other) {
  switch (kind) {
    case add:
      return static_cast<T>(bits_of(old) + bits_of(value));
    case bit_and:
      return old & value;
    case bit_or:
      return old | value;
    case bit_xor:
      return old ^ value;
    case least:
      return std::min(old, value);
    case greatest:
      return std::max(old, value);
    case increase:
      return old >= value ? 0 : static_cast<T>(bits_of(old) + 1);
    case decrease:
      return old == 0 || old > value ? value : static_cast<T>(bits_of(old) - 1);
    case exchange:
      return value;
    default:
      return old == value ? other : old;
  }
}

template <class T>
using Change = T (*)(uint32_t kind, T old, T value, T other);

template <class T, Change<T> in_global, Change<T> in_shared = in_global>
void run_atomic(Warp& warp, const Op& op) {
  const uint32_t kind = memory_mode(op).kind;
  const Transfer transfer = transfer_of(warp, op, sizeof(T));
  update(warp, op, transfer, [&](int lane, std::byte* place) {
    const Change<T> change =
        window::of(transfer.addresses[lane]) == window::shared ? in_shared : in_global;
    T old;
    std::memcpy(&old, place, sizeof old);
    const T fresh = change(kind, old, value_of<T>(warp.at<Stored<T>>(op.sources[1])[lane]),
                           value_of<T>(warp.at<Stored<T>>(op.sources[2])[lane]));
    std::memcpy(place, &fresh, sizeof fresh);
    warp.at<Stored<T>>(op.result)[lane] = bits_of(old);
  });
}

/// In global memory, subnormal floats count as zero.
template <bool flushes>
uint32_t add_floats(uint32_t /*kind*/, uint32_t old, uint32_t value, uint32_t /*other*/) {
  const auto a = value_of<float>(old);
  const auto b = value_of<float>(value);
  return bits_of(flushes ? flushed(flushed(a) + flushed(b)) : a + b);
}

uint64_t add_doubles(uint32_t /*kind*/, uint64_t old, uint64_t value, uint64_t /*other*/) {
  return bits_of(value_of<double>(old) + value_of<double>(value));
}

template <class T>
T add_halves(uint32_t /*kind*/, T old, T value, T /*other*/) {
  const auto sum = [&](int shift) {
    return to_half(from_half(old >> shift) + from_half(value >> shift)) << shift;
  };
  return static_cast<T>(sizeof(T) == 2 ? sum(0) : sum(0) | sum(16));
}

Handler real_adder(Type type) {
  if (type == f64) return run_atomic<uint64_t, add_doubles>;
  if (type == f32) return run_atomic<uint32_t, add_floats<true>, add_floats<false>>;
  if (type.kind != Type::real) Decoder::lacks();
  return type.is_pair ? run_atomic<uint32_t, add_halves<uint32_t>>
                      : run_atomic<uint16_t, add_halves<uint16_t>>;
}

void decode_atomic(Decoder& decoder) {
  const int kind =
      decoder.take_one_of({"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"});
  const Type type = decoder.take_type();
  if (kind < 0 || (!type.is_integer() && kind != add)) Decoder::lacks();
  decoder.take("noftz");
  take_cache_hints(decoder);
  const Space space = decoder.take_space();
  const Manner manner =
      take_manner(decoder, kind == compare_swap ? Manner::compare_and_swap : Manner::atomic);
  const size_t first = decoder.opcode() == "atom" ? 1 : 0;
  const bool is_deaf = first == 0 || !decoder.is_named_again(decoder.operand(0));
  Op op = addressing(decoder, first, space,
                     {.manner = static_cast<uint32_t>(manner),
                      .kind = static_cast<uint32_t>(kind),
                      .is_deaf = is_deaf ? 1U : 0U});
  op.sources[1] = decoder.source(first + 1, type);
  op.sources[2] = kind == compare_swap ? decoder.source(first + 2, type) : op.sources[1];
  op.result = first == 1 ? decoder.result(0, type) : decoder.temporary(type.bytes);
  op.run =
      type.is_integer()
          ? with_integer(type, []<class T>(T) -> Handler { return run_atomic<T, combined<T>>; })
          : real_adder(type);
  decoder.emit(op);
}

void decode_fence(Decoder& decoder) {
  decoder.take_one_of({"sc", "acq_rel", "release", "acquire"});
  const int scope = decoder.take_one_of({"cta", "gl", "gpu", "sys"});
  decoder.emit(run_fence).mode = scope == 0 ? 0 : 1;
}

}  // namespace

Instructions atomic_instructions() {
  return {{"atom", decode_atomic},
          {"red", decode_atomic},
          {"membar", decode_fence},
          {"fence", decode_fence}};
}

}  // namespace sf::simt
