#include "fuzz/simt/machine/access.h"

#include <fmt/format.h>

#include <cstring>

namespace sf::simt {
namespace {

/// What an access adds to Warp::polls if it is likely to be part of a wait.
constexpr uint32_t sure_poll = 16;

/// A buffer or a variable.
struct Region {
  uint64_t start = 0;
  uint64_t size = 0;
  std::byte* data = nullptr;
  /// Each lane has its own copy of a local variable.
  size_t lane_stride = 0;
  /// Null where there can be no race.
  History* history = nullptr;
  /// See Buffer::size_in_words.
  uint64_t spare = 0;

  std::byte* place(uint64_t address, int lane) const {
    return data + (address - start) + (lane * lane_stride);
  }
};

const Variable* variable_near(const Program& program, uint64_t address) {
  const std::vector<Variable>& variables =
      window::of(address) == window::shared ? program.shared : program.locals;
  const size_t index = (static_cast<uint32_t>(address) >> window::stretch_shift) - size_t{1};
  return index < variables.size() ? &variables[index] : nullptr;
}

bool is_in_window(uint64_t address) {
  return window::of(address) == window::shared || window::of(address) == window::local;
}

uint64_t start_of_variable(uint64_t address) {
  return (address >> window::stretch_shift << window::stretch_shift) + window::most_bytes;
}

uint64_t size_of(const Run& run, const Variable& variable) {
  return &variable == run.program.shared.data() ? run.launch.dynamic_shared_bytes : variable.size;
}

Region region_near(Warp& warp, uint64_t address) {
  Run& run = *warp.run;
  const bool finds_races = !run.launch.is_sampled;
  if (!is_in_window(address)) {
    Buffer* buffer = buffer_near(address);
    if (buffer == nullptr || buffer->freed_at <= run.launch.serial) return {};
    return {buffer->start,
            buffer->size,
            buffer->data,
            0,
            finds_races ? &run.races.history_of(*buffer) : nullptr,
            buffer->size_in_words() - buffer->size};
  }
  const Variable* variable = variable_near(run.program, address);
  if (variable == nullptr) return {};
  Region region{start_of_variable(address), size_of(run, *variable)};
  if (window::of(address) == window::shared) {
    region.data = warp.block->shared.data();
    region.history = finds_races ? warp.block->history : nullptr;
  } else if (variable->is_argument) {
    region.data = const_cast<std::byte*>(run.launch.arguments.data());
  } else {
    region.data = warp.frames.data();
    region.lane_stride = run.program.frame_bytes;
  }
  region.data += variable->offset;
  return region;
}

Mask lanes_within(const Region& region, const Transfer& transfer) {
  if (region.size < transfer.size) return 0;
  const uint64_t last = region.size - transfer.size;
  Mask within = 0;
  for (int lane = 0; lane < lanes; ++lane) {
    const uint64_t offset = transfer.addresses[lane] - region.start;
    within |= static_cast<Mask>(offset <= last && (offset & (transfer.size - 1)) == 0) << lane;
  }
  return within;
}

void refuse(const Warp& warp, const Op& op, const Transfer& transfer, int lane, bool is_inside,
            std::string_view verb) {
  const Run& run = *warp.run;
  const uint64_t address = transfer.addresses[lane];
  Fault fault;
  if (is_inside) {
    fault = {cause::misaligned, fmt::format("a {} of {} bytes at {}, which is not aligned to them",
                                            verb, transfer.size, name_of_place(run, address))};
  } else if (is_in_window(address)) {
    fault = {cause::out_of_bounds, fmt::format("a {} of {} bytes reaches {}", verb, transfer.size,
                                               name_of_place(run, address))};
  } else {
    fault = bad_access(verb, address, transfer.size, views_of(run.launch));
  }
  run.stop(fault.cause, fault.problem, {run.step(verb, warp.first_thread + lane, op)});
}

/// Calls `visit(region, mask)` for the lanes in each region. An access whose fault is suppressed is
/// left out, or if it is only misaligned has no history.
template <class Visit>
void by_region(Warp& warp, const Op& op, const Transfer& transfer, std::string_view verb,
               bool may_take_spare, const Visit& visit) {
  if (warp.run->launch.is_sampled) check_for_overflow(warp, op, transfer, verb);
  for (Mask rest = transfer.mask; rest != 0;) {
    const int first = *Each(rest);
    const uint64_t address = transfer.addresses[first];
    Region region = region_near(warp, address);
    if (transfer.size == 4 && may_take_spare) region.size += region.spare;
    Mask within = lanes_within(region, transfer) & rest;
    if ((within & bit(first)) == 0) {
      const bool is_inside = address - region.start < region.size &&
                             transfer.size <= region.size - (address - region.start);
      refuse(warp, op, transfer, first, is_inside, verb);
      rest &= ~bit(first);
      if (!is_inside) continue;
      within = bit(first);
      region.history = nullptr;
    }
    visit(region, within);
    rest &= ~within;
  }
}

Access access_to(const Region& region, Warp& warp, const Op& op, const Transfer& transfer) {
  return {warp,
          op,
          *region.history,
          region.start - (region.data - region.history->data),
          transfer.size,
          transfer.manner,
          transfer.is_deaf};
}

void read(const Region& region, Mask mask, Warp& warp, const Op& op, const Transfer& transfer,
          std::byte* values, size_t stride) {
  if (region.history != nullptr) {
    return warp.run->races.read(access_to(region, warp, op, transfer), mask,
                                transfer.addresses.data(), values, stride);
  }
  for (const int lane : Each(mask)) {
    std::memcpy(values + (lane * stride), region.place(transfer.addresses[lane], lane),
                transfer.size);
  }
}

void write(const Region& region, Mask mask, Warp& warp, const Op& op, const Transfer& transfer,
           const std::byte* values, size_t stride) {
  if (region.history != nullptr) {
    return warp.run->races.write(access_to(region, warp, op, transfer), mask,
                                 transfer.addresses.data(), values, stride);
  }
  for (const int lane : Each(mask)) {
    std::memcpy(region.place(transfer.addresses[lane], lane), values + (lane * stride),
                transfer.size);
  }
}

/// The bytes past a buffer's end are junk, which the loop of a 16-bit atomic does not mind.
void doubt_spare(const Region& region, Mask mask, Warp& warp, const Op& op,
                 const Transfer& transfer, std::byte* values) {
  Run& run = *warp.run;
  for (const int lane : Each(mask)) {
    const uint64_t address = transfer.addresses[lane];
    if (address + 4 != region.start + region.size) continue;
    const auto report = [&] {
      return fault_in(run.launch, cause::out_of_bounds,
                      bad_access("read", address, 4, views_of(run.launch)).problem,
                      {run.step("read", warp.first_thread + lane, op)});
    };
    if (run.doubts.raise(Doubt::unwritten, run.site_of(op), 1, report)) {
      std::fill_n(values + (ptrdiff_t{4} * (lane + 1)) - region.spare, region.spare,
                  run.doubts.junk());
    }
  }
}

}  // namespace

std::vector<View> views_of(const Launch& launch) {
  std::vector<View> views = launch.views;
  for (int position = 1; const Variable& parameter : launch.program->parameters) {
    View view{fmt::format("argument {}", position++)};
    if (parameter.size != sizeof view.address || !launch.views.empty()) continue;
    std::memcpy(&view.address, &launch.arguments[parameter.offset], sizeof view.address);
    views.push_back(view);
  }
  return views;
}

std::string name_of_place(const Run& run, uint64_t address) {
  if (!is_in_window(address))
    return name_of_place(*buffer_near(address), address, views_of(run.launch));
  const Variable* variable = variable_near(run.program, address);
  if (variable == nullptr) {
    return window::of(address) == window::shared ? "an address far outside the shared variables"
                                                 : "an address far outside the local variables";
  }
  return name_of_byte(static_cast<int64_t>(address - start_of_variable(address)), variable->name,
                      size_of(run, *variable));
}

void load(Warp& warp, const Op& op, const Transfer& transfer, std::byte* values) {
  std::memset(values, poison_byte, size_t{transfer.size} * lanes);
  if (transfer.manner != Manner::plain) warp.polls += sure_poll;
  by_region(warp, op, transfer, "read", true, [&](const Region& region, Mask mask) {
    read(region, mask, warp, op, transfer, values, transfer.size);
    if (region.spare != 0 && transfer.size == 4 && region.history != nullptr) {
      doubt_spare(region, mask, warp, op, transfer, values);
    }
  });
}

void store(Warp& warp, const Op& op, const Transfer& transfer, const std::byte* values) {
  by_region(warp, op, transfer, "write", false, [&](const Region& region, Mask mask) {
    write(region, mask, warp, op, transfer, values, transfer.size);
  });
}

void update(Warp& warp, const Op& op, const Transfer& transfer,
            const std::function<void(int lane, std::byte* value)>& change) {
  // By the operation alone, since an experiment must keep the schedule of the first run.
  warp.polls += transfer.manner == Manner::compare_and_swap ? sure_poll : 1;
  by_region(warp, op, transfer, "write", true, [&](const Region& region, Mask mask) {
    for (const int lane : Each(mask)) {
      std::array<std::byte, 16> value{};
      read(region, bit(lane), warp, op, transfer, value.data(), 0);
      const std::array<std::byte, 16> before = value;
      change(lane, value.data());
      const uint64_t inside = region.start + region.size - region.spare - transfer.addresses[lane];
      if (transfer.size == 4 && inside < 4 &&
          !std::equal(value.begin() + inside, value.end(), before.begin() + inside)) {
        refuse(warp, op, transfer, lane, false, "write");
      }
      if (value == before && transfer.manner == Manner::compare_and_swap) continue;
      write(region, bit(lane), warp, op, transfer, value.data(), 0);
    }
  });
}

}  // namespace sf::simt
