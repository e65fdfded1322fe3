// Shuffles, votes and barriers. machine/barriers.cpp does the waiting.
#include <fmt/format.h>

#include "fuzz/simt/instructions/tables.h"

namespace sf::simt {
namespace {

const Mask* members_of(const Warp& warp, const Op& op) {
  return warp.at<const Mask>(op.sources[0]);
}

uint32_t from_absent_lane(Warp& warp, const Op& op, int lane, int source) {
  Run& run = *warp.run;
  const auto report = [&] {
    return fault_in(run.launch, cause::divergent_warp,
                    fmt::format("a shuffle reads lane {}, which {}, and the value is used", source,
                                (warp.alive & bit(source)) != 0 ? "takes no part"
                                                                : "has returned or does not exist"),
                    {run.step("shuffle", warp.first_thread + lane, op)});
  };
  const bool is_tried = run.doubts.raise(Doubt::absent_lane, run.site_of(op), 0, report);
  return 0x01010101U * (is_tried ? static_cast<uint32_t>(run.doubts.junk()) : poison_byte);
}

enum ShuffleMode : uint8_t { up, down, butterfly, indexed };

/// `op.mode` is the register for whether the source was in range, if there is one.
template <ShuffleMode mode>
void finish_shuffle(Warp& warp, const Op& op, Mask present, const uint64_t* values) {
  const auto* deltas = warp.at<const int32_t>(op.sources[2]);
  const auto* clamps = warp.at<const int32_t>(op.sources[3]);
  std::array<uint32_t, lanes> sources;
  std::array<uint32_t, lanes> is_valid;
  for (int lane = 0; lane < lanes; ++lane) {
    const int delta = deltas[lane] & 31;
    const int segment = clamps[lane] >> 8 & 31;
    const int bound = (lane & segment) | (clamps[lane] & 31 & ~segment);
    const int source = mode == up          ? lane - delta
                       : mode == down      ? lane + delta
                       : mode == butterfly ? lane ^ delta
                                           : (lane & segment) | (delta & ~segment);
    is_valid[lane] = bits_of(mode == up ? source >= bound : source <= bound);
    sources[lane] = is_valid[lane] != 0 ? source : lane;
  }
  std::array<uint32_t, lanes> results;
  for (const int lane : Each(warp.mask)) {
    const auto source = static_cast<int>(sources[lane]);
    results[lane] = (present & bit(source)) != 0 ? static_cast<uint32_t>(values[source])
                                                 : from_absent_lane(warp, op, lane, source);
  }
  warp.run->races.meet(warp, members_of(warp, op), present, false);
  assign(warp, op.result, results.data());
  if (op.mode != 0) assign(warp, op.mode, is_valid.data());
}

/// `judge` gets a lane's own value, the lanes that it met, and their values.
template <uint32_t (*judge)(uint64_t own, Mask met, const uint64_t* values)>
void finish_vote(Warp& warp, const Op& op, Mask present, const uint64_t* values) {
  const Mask* members = members_of(warp, op);
  std::array<uint32_t, lanes> results;
  int last = -1;
  for (const int lane : Each(warp.mask)) {
    const bool repeats =
        last >= 0 && members[lane] == members[last] && values[lane] == values[last];
    results[lane] = repeats ? results[last] : judge(values[lane], members[lane] & present, values);
    last = lane;
  }
  warp.run->races.meet(warp, members, present, false);
  assign(warp, op.result, results.data());
}

uint32_t matching(uint64_t own, Mask met, const uint64_t* values) {
  Mask same = 0;
  for (const int lane : Each(met)) same |= values[lane] == own ? bit(lane) : 0;
  return same;
}

uint32_t ballot(uint64_t /*own*/, Mask met, const uint64_t* values) {
  return met & ~matching(0, met, values);
}
uint32_t any_true(uint64_t own, Mask met, const uint64_t* values) {
  return bits_of(ballot(own, met, values) != 0);
}
uint32_t all_true(uint64_t own, Mask met, const uint64_t* values) {
  return bits_of(ballot(own, met, values) == met);
}
uint32_t all_same(uint64_t own, Mask met, const uint64_t* values) {
  return bits_of(matching(own, met, values) == met);
}
uint32_t all_match(uint64_t own, Mask met, const uint64_t* values) {
  return all_same(own, met, values) & met;
}

template <class T, class Combine>
uint32_t reduced(uint64_t /*own*/, Mask met, const uint64_t* values) {
  if (met == 0) return 0;
  auto result = static_cast<T>(values[*Each(met)]);
  for (const int lane : Each(met & (met - 1)))
    result = Combine{}(result, static_cast<T>(values[lane]));
  return result;
}

Op& emit_collective(Decoder& decoder, Finisher finish, size_t mask_operand, Type type,
                    const Operand& result) {
  if (!decoder.take("sync")) Decoder::lacks();
  return decoder.emit({.run = meet,
                       .result = decoder.result(result, b32),
                       .sources = {decoder.source(mask_operand, b32), decoder.source(1, type)},
                       .offset = type.bytes == 8 ? 8 : 4,
                       .finish = finish});
}

const Operand& first_result(const Decoder& decoder) {
  const Operand& results = decoder.operand(0);
  return results.kind == Operand::pair ? results.parts[0] : results;
}

void decode_shuffle(Decoder& decoder) {
  constexpr std::array finishers = {finish_shuffle<up>, finish_shuffle<down>,
                                    finish_shuffle<butterfly>, finish_shuffle<indexed>};
  const int mode = decoder.take_one_of({"up", "down", "bfly", "idx"});
  if (mode < 0 || !decoder.has("sync")) Decoder::lacks();
  decoder.take_type();
  const Operand& results = decoder.operand(0);
  const Slot is_valid =
      results.kind == Operand::pair ? decoder.result(results.parts[1], predicate) : 0;
  const Slot delta = decoder.source(2, b32);
  const Slot clamp = decoder.source(3, b32);
  Op& op = emit_collective(decoder, finishers[mode], 4, b32, first_result(decoder));
  op.sources[2] = delta;
  op.sources[3] = clamp;
  op.mode = is_valid;
}

void decode_vote(Decoder& decoder) {
  constexpr std::array finishers = {finish_vote<ballot>, finish_vote<any_true>,
                                    finish_vote<all_true>, finish_vote<all_same>};
  const int mode = decoder.take_one_of({"ballot", "any", "all", "uni"});
  if (mode < 0 || !decoder.has("sync")) Decoder::lacks();
  decoder.take_type();
  emit_collective(decoder, finishers[mode], 2, predicate, decoder.operand(0));
}

void decode_match(Decoder& decoder) {
  const bool is_all = decoder.take_one_of({"any", "all"}) == 1;
  const Slot result =
      emit_collective(decoder, is_all ? finish_vote<all_match> : finish_vote<matching>, 2,
                      decoder.take_type(), first_result(decoder))
          .result;
  if (decoder.operand(0).kind != Operand::pair) return;
  decoder.emit(each([](uint32_t same) { return same != 0; }),
               decoder.result(decoder.operand(0).parts[1], predicate), {result});
}

template <class T>
Finisher reducer(int operation) {
  using Least = decltype(std::ranges::min);
  using Greatest = decltype(std::ranges::max);
  return std::array{finish_vote<reduced<uint32_t, std::plus<>>>,
                    finish_vote<reduced<T, Least>>,
                    finish_vote<reduced<T, Greatest>>,
                    finish_vote<reduced<uint32_t, std::bit_and<>>>,
                    finish_vote<reduced<uint32_t, std::bit_or<>>>,
                    finish_vote<reduced<uint32_t, std::bit_xor<>>>}[operation];
}

void decode_reduce(Decoder& decoder) {
  const int operation = decoder.take_one_of({"add", "min", "max", "and", "or", "xor"});
  const Type type = decoder.take_type();
  if (operation < 0 || !type.is_integer()) Decoder::lacks();
  emit_collective(decoder,
                  type.is_signed() ? reducer<int32_t>(operation) : reducer<uint32_t>(operation), 2,
                  b32, decoder.operand(0));
}

void decode_active_mask(Decoder& decoder) {
  decoder.take_type();
  const Handler run = [](Warp& warp, const Op& op) {
    for (const int lane : Each(warp.mask)) warp.at<Mask>(op.result)[lane] = warp.mask;
  };
  decoder.emit(run, decoder.result(0, b32));
}

void finish_warp_barrier(Warp& warp, const Op& op, Mask present, const uint64_t* /*values*/) {
  warp.run->races.meet(warp, members_of(warp, op), present, true);
}

void wait_at_barrier(Warp& warp, const Op& /*op*/) {
  warp.split(warp.mask, warp.next, Path::at_barrier);
}

void pass_barrier(Warp& warp, const Op& op) {
  if (warp.mask != warp.alive) return warp.split(warp.mask, warp.next, Path::at_collective);
  arrive(warp, &op);
  // The warps that wait for this one go first, or it could arrive twice.
  warp.split(warp.mask, warp.next, Path::yielded);
}

void decode_barrier(Decoder& decoder) {
  if (decoder.take("warp") && decoder.take("sync")) {
    decoder.emit({.run = meet, .sources = {decoder.source(0, b32)}, .finish = finish_warp_barrier});
    return;
  }
  decoder.take("cta");
  const int kind = decoder.take_one_of({"sync", "arrive", "red"});
  Op op{.run = kind == 1 ? pass_barrier : wait_at_barrier};
  size_t first = 0;
  size_t end = decoder.operand_count();
  if (kind == 2) {
    op.mode = decoder.take_one_of({"popc", "and", "or"}) + 1;
    op.result =
        decoder.result(first++, decoder.take_type().kind == Type::predicate ? predicate : b32);
    op.sources[2] = decoder.source(--end, predicate);
  }
  op.sources[0] = decoder.source(first, b32);
  const bool has_count = end > first + 1;
  if (has_count) op.sources[1] = decoder.source(first + 1, b32);
  if ((decoder.take("aligned") || decoder.opcode() == "bar") && !has_count)
    op.mode |= BarrierMode::is_aligned;
  decoder.emit(op);
}

}  // namespace

Instructions collective_instructions() {
  return {{"shfl", decode_shuffle},
          {"vote", decode_vote},
          {"match", decode_match},
          {"redux", decode_reduce},
          {"activemask", decode_active_mask},
          {"bar", decode_barrier},
          {"barrier", decode_barrier}};
}

}  // namespace sf::simt
