// `cp.async`. A copy lands only when a wait requires it, so a missing wait shows.
#include <algorithm>

#include "fuzz/simt/instructions/addresses.h"

namespace sf::simt {
namespace {

/// The list holds the size. `sources[1]` has the bytes to read, and `sources[2]` the destination.
void start_copy(Warp& warp, const Op& op) {
  const uint32_t size = *warp.list(op);
  AsyncCopy& copy = warp.copies.emplace_back(AsyncCopy{&op, warp.mask, warp.committed_groups});
  const auto* wanted = warp.at<const uint32_t>(op.sources[1]);
  Transfer transfer = transfer_of(warp, op, size);
  Mask partial = 0;
  for (const int lane : Each(warp.mask)) {
    copy.addresses[lane] = window::shared | warp.at<uint32_t>(op.sources[2])[lane];
    if (wanted[lane] < size) partial |= bit(lane);
  }
  transfer.mask &= ~partial;
  load(warp, op, transfer, copy.values.data());
  for (const int lane : Each(partial)) {
    std::fill_n(copy.values.begin() + (lane * size), size, std::byte{});
    transfer.mask = bit(lane);
    transfer.size = 1;
    for (uint32_t byte = 0; byte < wanted[lane]; ++byte, ++transfer.addresses[lane]) {
      std::array<std::byte, lanes> values;
      load(warp, op, transfer, values.data());
      copy.values[(lane * size) + byte] = values[lane];
    }
  }
}

void commit(Warp& warp, const Op& /*op*/) {
  for (const int lane : Each(warp.mask)) ++warp.committed_groups[lane];
}

/// For all but the `offset` latest groups.
void wait_for_groups(Warp& warp, const Op& op) {
  for (AsyncCopy& copy : warp.copies) {
    Transfer transfer{copy.addresses, 0, *warp.list(*copy.op)};
    for (const int lane : Each(copy.mask & warp.mask)) {
      if (warp.committed_groups[lane] - copy.groups[lane] > op.offset) transfer.mask |= bit(lane);
    }
    store(warp, *copy.op, transfer, copy.values.data());
    copy.mask &= ~transfer.mask;
  }
  while (!warp.copies.empty() && warp.copies.front().mask == 0) warp.copies.pop_front();
}

}  // namespace

void decode_async_copy(Decoder& decoder) {
  if (!decoder.take("async")) Decoder::lacks();
  const int control = decoder.take_one_of({"commit_group", "wait_all", "wait_group"});
  if (control == 0 || control == 1) decoder.emit(commit);
  if (control >= 1) {
    decoder.emit(wait_for_groups).offset =
        control == 2 ? static_cast<uint32_t>(decoder.operand(0).bits) : 0;
  }
  if (control >= 0) return;

  const bool has_policy = decoder.has("L2::cache_hint");
  take_cache_hints(decoder);
  if (decoder.take_space() != Space::shared || decoder.take_space() != Space::global)
    Decoder::lacks();
  const auto size = static_cast<uint32_t>(decoder.operand(2).bits);
  if (size != 4 && size != 8 && size != 16) decoder.refuse("cp.async copies 4, 8 or 16 bytes");
  Op op = addressing(decoder, 1, Space::global);
  op.run = start_copy;
  op.list = decoder.add_list({&size, 1});
  op.sources[1] = decoder.constant(size);
  if (decoder.operand_count() > (has_policy ? 4 : 3)) {
    op.sources[1] =
        decoder.is_predicate(decoder.operand(3))
            ? decoder.compute(each([](uint32_t ignores, uint32_t size) { return ~ignores & size; }),
                              4, {decoder.source(3, predicate), op.sources[1]})
            : decoder.source(3, b32);
  }
  const Op to = decoder.address(decoder.operand(0));
  const Handler add = with_bits({Type::bits, static_cast<uint8_t>(to.mode)}, []<class T>(T) {
    return each([](T base, uint32_t offset) { return static_cast<uint32_t>(base) + offset; });
  });
  op.sources[2] = decoder.compute(add, 4, {to.sources[0], decoder.constant(to.offset)});
  decoder.emit(op);
}

}  // namespace sf::simt
