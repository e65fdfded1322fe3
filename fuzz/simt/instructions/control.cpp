// Branches and calls.
#include <algorithm>
#include <utility>

#include "fuzz/simt/instructions/tables.h"

namespace sf::simt {
namespace {

/// Sends each lane to the operation that `target_of` gives for it.
template <class Target>
void scatter_lanes(Warp& warp, const Target& target_of) {
  std::array<uint32_t, lanes> targets{};
  for (const int lane : Each(warp.mask)) targets[lane] = target_of(lane);
  warp.run->count_loop(warp);
  for (Mask rest = warp.mask; rest != 0;) {
    const uint32_t target = targets[*Each(rest)];
    Mask same = 0;
    for (const int lane : Each(rest)) same |= targets[lane] == target ? bit(lane) : 0;
    warp.split(same, &warp.program().code[target]);
    rest &= ~same;
  }
}

void decode_branch(Decoder& decoder) {
  decoder.take("uni");
  decoder.emit([](Warp& warp, const Op& op) { warp.jump(warp.program().code.data() + op.offset); });
  decoder.aim_at(decoder.operand(0));
}

[[noreturn]] void trap(const Warp& warp, const Op& op, int lane, const char* problem) {
  throw fault_in(warp.run->launch, cause::device_assert, problem,
                 {warp.run->step("reached", warp.first_thread + lane, op)});
}

void branch_by_table(Warp& warp, const Op& op) {
  scatter_lanes(warp, [&](int lane) {
    const uint32_t index = warp.at<uint32_t>(op.sources[0])[lane];
    if (index >= op.mode) trap(warp, op, lane, "a switch has no case for its value");
    return warp.list(op)[index];
  });
}

void decode_branch_by_table(Decoder& decoder) {
  decoder.take("idx");
  decoder.take("uni");
  Op& op = decoder.emit(branch_by_table, 0, {decoder.source(0, b32)});
  op.mode = decoder.aim_at_table(decoder.operand(1));
}

void copy_variables(std::byte* frame, const std::vector<Variable>& from,
                    const std::vector<Variable>& to) {
  for (size_t index = 0; index < std::min(from.size(), to.size()); ++index) {
    std::memmove(frame + to[index].offset, frame + from[index].offset,
                 std::min(from[index].size, to[index].size));
  }
}

void run_call(Warp& warp, const Op& op) {
  const Program& program = warp.program();
  scatter_lanes(warp, [&](int lane) {
    const auto found = program.callees.find(warp.at<uint64_t>(op.sources[0])[lane]);
    if (found == program.callees.end())
      trap(warp, op, lane, "a call through a pointer that leads to no function");
    const Callee& callee = found->second;
    uint32_t& link = warp.at<uint32_t>(callee.link)[lane];
    if (link != 0) warp.run->lacks(warp, op, "recursion");
    link = warp.run->site_of(op) + 1;
    copy_variables(warp.frame(lane), program.calls[op.mode].arguments, callee.parameters);
    return callee.entry;
  });
}

void run_return(Warp& warp, const Op& op) {
  const Program& program = warp.program();
  const Callee& callee = program.callees.at(op.offset);
  scatter_lanes(warp, [&](int lane) {
    const uint32_t link = std::exchange(warp.at<uint32_t>(callee.link)[lane], 0);
    copy_variables(warp.frame(lane), callee.results,
                   program.calls[program.code[link - 1].mode].results);
    return link;
  });
}

std::vector<Variable> variables_in(Decoder& decoder, const Operand& list) {
  std::vector<Variable> variables;
  for (const Operand& operand : list.parts) {
    const std::optional<Variable> variable = decoder.frame_variable(operand);
    if (!variable || variable->is_argument) Decoder::lacks();
    variables.push_back(*variable);
  }
  return variables;
}

void decode_call(Decoder& decoder) {
  decoder.take("uni");
  Call call;
  size_t next = 0;
  if (decoder.operand(0).kind == Operand::list)
    call.results = variables_in(decoder, decoder.operand(next++));
  const Operand& target = decoder.operand(next++);
  if (next < decoder.operand_count()) call.arguments = variables_in(decoder, decoder.operand(next));
  const auto index = static_cast<uint32_t>(decoder.program.calls.size());
  decoder.program.calls.push_back(std::move(call));
  const auto& functions = decoder.module.syntax().functions;
  if (const auto named = functions.find(target.name);
      named != functions.end() && named->second.body.empty()) {
    return decode_builtin(decoder, target.name, index);
  }
  decoder.emit(run_call, 0, {decoder.source(target, b64)}).mode = index;
}

void decode_exit(Decoder& decoder) {
  decoder.take("uni");
  if (decoder.opcode() == "ret" && decoder.callee() != nullptr) {
    decoder.emit(run_return).offset = static_cast<int64_t>(decoder.own_address());
  } else {
    decoder.emit([](Warp& warp, const Op& /*op*/) { warp.exit(); });
  }
}

void decode_trap(Decoder& decoder) {
  decoder.emit(
      [](Warp& warp, const Op& op) { trap(warp, op, *Each(warp.mask), "the kernel trapped"); });
}

void decode_sleep(Decoder& decoder) {
  decoder.take_type();
  decoder.emit([](Warp& warp, const Op& /*op*/) {
    warp.block->has_polled = true;
    warp.split(warp.mask, warp.next, Path::yielded);
  });
}

}  // namespace

Instructions control_instructions() {
  return {{"bra", decode_branch}, {"brx", decode_branch_by_table}, {"call", decode_call},
          {"ret", decode_exit},   {"exit", decode_exit},           {"trap", decode_trap},
          {"brkpt", decode_trap}, {"nanosleep", decode_sleep}};
}

}  // namespace sf::simt
