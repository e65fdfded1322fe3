// Masks to refuse: a valid pair, with one flaw put into one of them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "properties/resized.h"
#include "properties/segmentation/generator.h"
#include "properties/segmentation/planes.h"

namespace sf::segment {
namespace {

/// Flaws of shape, and from `label` on flaws of value.
enum class Flaw : uint8_t {
  size,
  extra_axis,
  missing_axis,
  axis_order,
  rgb,
  label,
  fraction,
  not_one_hot,
  colour
};
constexpr std::array<std::string_view, 9> flaw_names = {"size",       "extra_axis",  "missing_axis",
                                                        "axis_order", "rgb",         "label",
                                                        "fraction",   "not_one_hot", "colour"};

std::string_view name_of(Flaw flaw) { return flaw_names.at(static_cast<size_t>(flaw)); }

std::vector<Flaw> flaws_for(const Array& mask, Form form, Task task, const Supports& supports) {
  std::vector<Flaw> flaws;
  if (supports.checks_shapes) {
    flaws = {Flaw::size, Flaw::extra_axis, Flaw::missing_axis, Flaw::axis_order};
    if (holds_labels(form, task)) flaws.push_back(Flaw::rgb);
  }
  if (!supports.checks_labels || holds_scores(form)) return flaws;
  if (form == Form::rgb) {
    flaws.push_back(Flaw::colour);
    return flaws;
  }
  if (mask.dtype() != boolean) flaws.push_back(Flaw::label);
  if (is_floating(mask.dtype())) flaws.push_back(Flaw::fraction);
  if (!holds_labels(form, task)) flaws.push_back(Flaw::not_one_hot);
  return flaws;
}

Array draw_misshapen(Source& src, Flaw flaw, const Array& mask) {
  if (flaw == Flaw::rgb) {
    const int64_t axis = src.flag("colours_first") ? 1 : mask.rank();
    const bool replaces_channel = axis == 1 && mask.rank() > 3 && mask.size(1) == 1;
    return resized(replaces_channel ? mask : mask.unsqueeze(axis), axis, 3);
  }
  const int64_t axis = src.integer("axis", 0, mask.rank() - (flaw == Flaw::extra_axis ? 0 : 1));
  if (flaw == Flaw::missing_axis) return mask.select(axis, 0).copy();
  if (flaw == Flaw::axis_order) {
    return mask.move_axis(axis, (axis + src.integer("by", 1, mask.rank() - 1)) % mask.rank())
        .copy();
  }
  const int64_t size = src.dim("size", 1, 4096);
  if (flaw == Flaw::extra_axis) return resized(mask.unsqueeze(axis), axis, size);
  return resized(mask, axis, size == mask.size(axis) ? size + 1 : size);
}

/// Just past either end of the labels, or far past: a narrowing cast may bring that back in range.
int64_t draw_bad_label(Source& src, DType dtype, int64_t labels) {
  const int64_t most = largest_label(dtype);
  const bool is_negative = dtype != u8 && (labels > most || src.flag("negative"));
  assume(is_negative || labels <= most);
  const int64_t excess = src.integer("excess", 0, is_negative ? most - 1 : most - labels);
  return is_negative ? -1 - excess : labels + excess;
}

/// Changes one element of `mask`, a copy of one of `valid`, and says how.
std::string draw_bad_value(Source& src, Flaw flaw, const Array& mask, const Masks& valid,
                           bool in_pred) {
  const Options& options = valid.options;
  const Encoding encoding = in_pred ? options.pred : options.target;
  Planes planes = planes_of(mask, encoding.channels);
  const int64_t sample = src.integer("sample", 0, planes.batch - 1);
  const int64_t channel = src.integer("channel", 0, planes.channels - 1);
  const int64_t pixel = src.integer("pixel", 0, planes.pixels - 1);
  double& value = planes.at(sample, channel, pixel);
  if (flaw == Flaw::label) {
    const int64_t labels = holds_labels(encoding.form, options.task) ? label_count(options) : 2;
    value = static_cast<double>(draw_bad_label(src, mask.dtype(), labels));
  } else if (flaw == Flaw::colour) {
    value = is_floating(mask.dtype()) ? 0.0625 : 1;  // Darker than any colour but black.
  } else {
    value = flaw == Flaw::fraction ? 0.5 : 1 - value;
  }
  if (options.ignore_index) {
    // What is predicted for an ignored pixel does not matter.
    const Planes truth = target_labels(valid);
    const double label =
        in_pred ? truth.at(sample, truth.channels > 1 ? channel : 0, pixel) : value;
    assume(label != static_cast<double>(*options.ignore_index));
  }
  channels_first(mask, encoding.channels).assign(planes.values);
  if (flaw == Flaw::not_one_hot) return "a pixel that is not one-hot";
  return flaw == Flaw::colour ? "a colour outside the palette" : fmt::format("the label {}", value);
}

/// [B, (D,) H, W], if `shape` suits `encoding`.
std::optional<Shape> pixels_under(Shape shape, Encoding encoding, const Options& options) {
  if (encoding.channels == Channels::none) return shape;
  if (encoding.channels == Channels::wrapped) {
    if (shape[1] != 1) return std::nullopt;
    shape.erase(shape.begin() + 1);
  }
  const auto channel = encoding.channels == Channels::first ? shape.begin() + 1 : shape.end() - 1;
  if (*channel != channel_count(encoding.form, options)) return std::nullopt;
  shape.erase(channel);
  return shape;
}

/// Whether the flaw has left shapes that the target is right to accept.
bool shapes_are_valid(const Masks& masks, const Supports& supports) {
  Options options = masks.options;
  if (supports.infers_classes && options.task != Task::binary) {
    for (const auto& [mask, encoding] :
         {std::pair(masks.target, options.target), std::pair(masks.pred, options.pred)}) {
      if (encoding.form == Form::index || encoding.form == Form::rgb) continue;
      options.classes = mask.size(encoding.channels == Channels::first ? 1 : -1);
    }
  }
  const auto readings = [&](Encoding told, const std::vector<Encoding>& supported) {
    return supports.reads_encodings ? std::vector{told} : usable(supported, options.task, supports);
  };
  for (const Encoding pred : readings(options.pred, supports.preds)) {
    const auto pixels = pixels_under(masks.pred.shape(), pred, options);
    for (const Encoding target : readings(options.target, supports.targets)) {
      if (pixels && pixels == pixels_under(masks.target.shape(), target, options)) return true;
    }
  }
  return false;
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace

InvalidMasks draw_invalid_masks(Source& src, const Supports& supports) {
  const Masks valid = draw_masks(src, supports, {.least_batch = 1});
  const bool in_pred = src.flag("in_pred");
  const char* side = in_pred ? "pred" : "target";
  InvalidMasks invalid{.masks = valid};
  Array& mask = in_pred ? invalid.masks.pred : invalid.masks.target;
  const Form form = in_pred ? valid.options.pred.form : valid.options.target.form;
  const std::vector<Flaw> flaws = flaws_for(mask, form, valid.options.task, supports);
  assume(!flaws.empty());
  const Flaw flaw = src.pick("flaw", flaws);

  invalid.flaw = src.group("odd", [&](Source& part) {
    if (flaw >= Flaw::label) {
      mask = mask.copy();
      return fmt::format("{} in {}", draw_bad_value(part, flaw, mask, valid, in_pred), side);
    }
    const Shape right = mask.shape();
    mask = draw_misshapen(part, flaw, mask);
    assume(!shapes_are_valid(invalid.masks, supports));
    // A target that misses the flaw may broadcast a side against itself. That should be reported
    // as the missed flaw, at once, and not as a hang.
    const int64_t longest = std::ranges::max(right);
    assume(longest <= 512 || std::max(mask.numel(), numel(right)) * longest <= 1 << 24);
    if (squeezed(mask.shape()) == squeezed(right)) invalid.meant = valid;
    return fmt::format("a {} of {} where {} belongs", side, to_string(mask.shape()),
                       to_string(right));
  });
  for (const std::string_view name : flaw_names) {
    src.note(fmt::format("flaw_{}", name), name == name_of(flaw) ? 1 : 0);
  }
  note_shapes(src, invalid.masks);
  return invalid;
}

void describe(const InvalidMasks& invalid, Description& description) {
  describe(invalid.masks, description);
}

}  // namespace sf::segment
