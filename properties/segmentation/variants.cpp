// The same masks split, reordered, renamed or laid out another way.
#include <algorithm>
#include <numeric>

#include "properties/segmentation/generator.h"

namespace sf::segment {
namespace {

/// Drawn as keys to sort by, since a recipe is cheap where a long permutation is not. The simplest
/// order is the reverse, so that hardly a case leaves the pixels where they were.
std::vector<int64_t> draw_order(Source& src, int64_t count) {
  const std::vector<int64_t> keys =
      src.array("order", i32, {count}, Values::between(0, count)).integers();
  std::vector<int64_t> order(count);
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, {}, [&](int64_t pixel) { return keys[pixel]; });
  return order;
}

Array reordered(const Array& mask, Channels channels, const std::vector<int64_t>& order,
                bool swap_sides) {
  const Planes from = planes_of(mask, channels);
  Planes to(from, from.channels);
  for (int64_t start = 0; start < std::ssize(from.values); start += from.pixels) {
    for (int64_t pixel = 0; pixel < from.pixels; ++pixel) {
      to.values[start + pixel] = from.values[start + order[pixel]];
    }
  }
  if (swap_sides) std::reverse(to.shape.begin() + 2, to.shape.end());
  return mask_of(to, channels, mask.dtype());
}

int64_t renamed(int64_t label, const std::vector<int64_t>& renaming) {
  return label >= 0 && label < std::ssize(renaming) ? renaming[label] : label;
}

Array with_slices_renamed(const Array& array, int64_t axis, const std::vector<int64_t>& renaming) {
  Array result(array.dtype(), array.shape());
  for (int64_t slice = 0; slice < std::ssize(renaming); ++slice) {
    result.select(axis, renaming[slice]).assign(array.select(axis, slice));
  }
  return result;
}

Array renamed(const Array& mask, Encoding encoding, const std::vector<int64_t>& renaming) {
  if (encoding.form == Form::rgb) return mask;  // Its palette is renamed instead.
  if (encoding.form != Form::index) {
    return with_slices_renamed(mask, encoding.channels == Channels::first ? 1 : -1, renaming);
  }
  std::vector<int64_t> labels = mask.integers();
  for (int64_t& label : labels) label = renamed(label, renaming);
  return Array::from_integers(mask.dtype(), mask.shape(), labels);
}

void rearrange(Array& mask, Encoding& encoding, const std::vector<Encoding>& supported, bool move) {
  const Encoding moved{encoding.form,
                       encoding.channels == Channels::first ? Channels::last : Channels::first};
  const Planes planes = planes_of(mask, encoding.channels);
  if (move && std::ranges::count(supported, moved) > 0) encoding = moved;
  mask = mask_of(planes, encoding.channels, mask.dtype());
}

}  // namespace

Split draw_split(Source& src, const Supports& supports) {
  Split split{.whole = draw_masks(src, supports, {.least_batch = 2})};
  const int64_t batch = split.whole.pred.size(0);
  // As a data loader cuts it: equal parts and a remainder, but never so many that the case is slow.
  constexpr int64_t most_parts = 8;
  const int64_t size = src.integer("part_size", (batch + most_parts - 1) / most_parts, batch - 1);
  for (int64_t start = 0; start < batch; start += size) {
    const auto part = [&](const Array& mask) {
      const Array view = mask.narrow(0, start, std::min(size, batch - start));
      return supports.layouts ? view : view.copy();
    };
    split.parts.push_back({part(split.whole.pred), part(split.whole.target), split.whole.options});
  }
  return split;
}

Variant draw_reordered(Source& src, const Supports& supports) {
  const Masks masks = draw_masks(src, supports, {.least_batch = 1});
  const Options& options = masks.options;
  const int64_t pixels = channels_first(masks.pred, options.pred.channels)[0][0].numel();
  const std::vector<int64_t> order = draw_order(src, pixels);
  const bool swap_sides = src.flag("swap_sides");
  return {
      .original = masks,
      .changed = {reordered(masks.pred, options.pred.channels, order, swap_sides),
                  reordered(masks.target, options.target.channels, order, swap_sides), options}};
}

Variant draw_renamed(Source& src, const Supports& supports) {
  // "The first of equal scores wins" is the one rule that does depend on the classes' numbers.
  Supports without_ties = supports;
  without_ties.ties = Ties::any;
  const Masks masks = draw_masks(src, without_ties);
  Options options = masks.options;

  // Only labels that both dtypes hold can change places.
  int64_t count = options.classes;
  if (options.task == Task::multiclass) {
    count = 1 + std::min(highest_label(options.pred.form, masks.pred.dtype(), options),
                         highest_label(options.target.form, masks.target.dtype(), options));
  }
  // The simplest renaming moves every class on by one.
  std::vector<int64_t> renaming = src.permutation("renaming", count);
  std::ranges::rotate(renaming, renaming.begin() + 1);
  // These classes are special by their numbers.
  for (const int64_t kept :
       {options.background ? -1 : int64_t{0}, supports.always_ignores.value_or(-1)}) {
    if (kept >= 0 && kept < count) std::swap(renaming[kept], *std::ranges::find(renaming, kept));
  }
  while (std::ssize(renaming) < options.classes) renaming.push_back(std::ssize(renaming));

  if (options.palette.defined())
    options.palette = with_slices_renamed(options.palette, 0, renaming);
  if (options.ignore_index && options.task == Task::multiclass) {
    options.ignore_index = renamed(*options.ignore_index, renaming);
  }
  return {.original = masks,
          .changed = {renamed(masks.pred, options.pred, renaming),
                      renamed(masks.target, options.target, renaming), options},
          .renaming = renaming};
}

Variant draw_rearranged(Source& src, const Supports& supports) {
  const Masks masks = draw_masks(src, supports);
  Masks changed = masks;
  const bool move = src.flag("move_channels");
  rearrange(changed.pred, changed.options.pred, supports.preds, move);
  rearrange(changed.target, changed.options.target, supports.targets, move);
  return {.original = masks, .changed = changed};
}

Variant draw_mirrored(Source& src, const Supports& supports) {
  const Masks masks = draw_masks(src, supports, {.least_batch = 1});
  const Options& options = masks.options;
  const Shape sides = channels_first(masks.pred, options.pred.channels)[0][0].shape();
  const int64_t side = src.integer("side", 0, std::ssize(sides) - 1);
  const int64_t stride = numel({sides.begin() + side + 1, sides.end()});
  std::vector<int64_t> order(numel(sides));
  for (int64_t pixel = 0; pixel < std::ssize(order); ++pixel) {
    order[pixel] = pixel + ((sides[side] - 1 - (2 * (pixel / stride % sides[side]))) * stride);
  }
  return {.original = masks,
          .changed = {reordered(masks.pred, options.pred.channels, order, false),
                      reordered(masks.target, options.target.channels, order, false), options}};
}

void describe(const Split& split, Description& description) {
  describe(split.whole, description);
  Shape sizes;
  for (const Masks& part : split.parts) sizes.push_back(part.pred.size(0));
  description.text("parts", "of " + to_string(sizes) + " samples");
}

void describe(const Variant& variant, Description& description) {
  describe(variant.original, description);
  if (!variant.renaming.empty()) description.text("renaming", to_string(variant.renaming));
  description.array("new pred", variant.changed.pred);
  description.array("new target", variant.changed.target);
}

}  // namespace sf::segment
