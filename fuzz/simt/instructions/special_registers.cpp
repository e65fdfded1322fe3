#include "fuzz/simt/instructions/tables.h"
#include "fuzz/simt/machine/limits.h"

namespace sf::simt {
namespace {

using Specials = std::map<std::string, Special, std::less<>>;

template <uint32_t Extent::* axis>
void add_axis(Specials& all, const std::string& name) {
  all["%tid." + name] = {
      0, [](const Warp& warp, int lane) -> uint64_t {
        const Extent& block = warp.run->launch.block;
        const uint32_t thread = (warp.index * lanes) + lane;
        return (block.y * block.z == 1 ? Extent{thread, 0, 0} : block.at(thread)).*axis;
      }};
  all["%ntid." + name] = {
      0, [](const Warp& warp, int) -> uint64_t { return warp.run->launch.block.*axis; }, true};
  all["%ctaid." + name] = {
      0, [](const Warp& warp, int) -> uint64_t { return warp.block->position.*axis; }, true};
  all["%nctaid." + name] = {
      0, [](const Warp& warp, int) -> uint64_t { return warp.run->launch.grid.*axis; }, true};
}

Specials all_specials() {
  using Value = uint64_t (*)(const Warp&, int);
  const std::map<std::string, Value> by_lane = {
      {"%laneid", [](const Warp&, int lane) -> uint64_t { return lane; }},
      {"%lanemask_eq", [](const Warp&, int lane) -> uint64_t { return bit(lane); }},
      {"%lanemask_lt", [](const Warp&, int lane) -> uint64_t { return bit(lane) - 1; }},
      {"%lanemask_le", [](const Warp&, int lane) -> uint64_t { return (2 * bit(lane)) - 1; }},
      {"%lanemask_ge", [](const Warp&, int lane) -> uint64_t { return -bit(lane); }},
      {"%lanemask_gt", [](const Warp&, int lane) -> uint64_t { return -(2 * bit(lane)); }}};
  const std::map<std::string, Value> by_warp = {
      {"%warpid", [](const Warp& warp, int) -> uint64_t { return warp.index; }},
      {"%nwarpid",
       [](const Warp&, int) -> uint64_t { return limits::threads_per_multiprocessor / lanes; }},
      {"%smid",
       [](const Warp& warp, int) -> uint64_t {
         return warp.block->number % limits::multiprocessors;
       }},
      {"%nsmid", [](const Warp&, int) -> uint64_t { return limits::multiprocessors; }},
      {"%dynamic_smem_size",
       [](const Warp& warp, int) -> uint64_t { return warp.run->launch.dynamic_shared_bytes; }},
      {"%total_smem_size",
       [](const Warp& warp, int) -> uint64_t { return warp.block->shared.size(); }},
      // Cooperative groups find the grid's barrier through these.
      {"%envreg1",
       [](const Warp& warp, int) -> uint64_t { return warp.run->launch.workspace >> 32; }},
      {"%envreg2", [](const Warp& warp, int) -> uint64_t { return warp.run->launch.workspace; }}};
  Specials all;
  for (const auto& [name, value] : by_lane) all[name] = {0, value, false};
  for (const auto& [name, value] : by_warp) all[name] = {0, value, true};
  add_axis<&Extent::x>(all, "x");
  add_axis<&Extent::y>(all, "y");
  add_axis<&Extent::z>(all, "z");
  return all;
}

}  // namespace

std::optional<Special> special_register(std::string_view name) {
  static const Specials& all = *new Specials(all_specials());
  const auto found = all.find(name);
  return found == all.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace sf::simt
