// Inputs to refuse: a valid one, with one flaw put into it.
#include <fmt/format.h>

#include <algorithm>

#include "properties/kinematics/generator.h"
#include "properties/resized.h"

namespace sf::kinematic {
namespace {

enum class Flaw : uint8_t { size, size_1, fewer_axes, more_axes, cycle, stray_parent, extra_joint };

Array draw_wrong_shape(Source& src, Flaw flaw, const Array& array) {
  if (flaw == Flaw::more_axes) return array.unsqueeze(src.integer("axis", 0, array.rank()));
  const int64_t axis = src.integer("axis", 0, array.rank() - 1);
  if (flaw == Flaw::fewer_axes) return resized(array, axis, 1).select(axis, 0);
  const int64_t size = flaw == Flaw::size_1 ? 1 : src.dim("size", 0, array.size(axis) + 2);
  return resized(array, axis, size == array.size(axis) ? size + 1 : size);
}

/// Hangs a joint on itself or on one of its descendants. Above it, a valid tree may remain.
std::string close_cycle(Source& src, Parents& parents) {
  const int64_t bottom = src.integer("joint", 0, std::ssize(parents) - 1);
  const int64_t length = src.integer("length", 1, Tree(parents).depths[bottom] + 1);
  int64_t top = bottom;
  for (int64_t step = 1; step < length; ++step) top = parents[top];
  parents[top] = bottom;
  return fmt::format("a cycle of length {} through joint {}", length, bottom);
}

std::string misplace_parent(Source& src, Parents& parents) {
  const int64_t count = std::ssize(parents);
  const int64_t joint = src.integer("joint", 0, count - 1);
  const int64_t beyond = src.integer("beyond", 0, count);
  // An index below -1 would wrap round to a real joint.
  parents[joint] = src.flag("negative") ? -2 - beyond : count + beyond;
  return fmt::format("parent {} in a tree of {}", parents[joint], count);
}

template <class Input>
std::string add_flaw(Source& src, Flaw flaw, Input& input) {
  if (flaw == Flaw::cycle) return close_cycle(src, input.parents);
  if (flaw == Flaw::stray_parent) return misplace_parent(src, input.parents);
  if (flaw == Flaw::extra_joint) {
    const int64_t count = std::ssize(input.parents);
    input.parents.push_back(src.integer("parent", 0, count - 1));
    return fmt::format("{} parents for {} joints", count + 1, count);
  }
  const size_t argument = src.choice("argument", names_of<Input>);
  Array& array = *tensors_of(input).at(argument);
  const Shape right = array.shape();
  array = draw_wrong_shape(src, flaw, array);
  return fmt::format("{} of shape {} in place of {}", names_of<Input>.at(argument),
                     to_string(array.shape()), to_string(right));
}

}  // namespace

template <class Input>
Invalid<Input> draw_flaw(Source& src, Input input) {
  const auto flaw =
      static_cast<Flaw>(src.choice("flaw", {"size", "size_1", "fewer_axes", "more_axes", "cycle",
                                            "stray_parent", "extra_joint"}));
  src.note("wrong_shape", flaw < Flaw::cycle ? 1 : 0);
  src.note("cycle", flaw == Flaw::cycle ? 1 : 0);
  std::string text = src.group("where", [&](Source& part) { return add_flaw(part, flaw, input); });
  return {.input = std::move(input), .flaw = std::move(text)};
}

template Invalid<FkInput> draw_flaw(Source&, FkInput);
template Invalid<IkInput> draw_flaw(Source&, IkInput);

}  // namespace sf::kinematic
