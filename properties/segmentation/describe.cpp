// How a finding shows its masks, and how case files spell the options.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "properties/segmentation/generator.h"

namespace sf::segment {
namespace {

constexpr std::array<std::string_view, 5> form_names = {"index", "one_hot", "probabilities",
                                                        "logits", "rgb"};
constexpr std::array<const char*, 4> channel_suffixes = {"", "_first", "_last", "_wrapped"};

/// Empty for a mask whose shape does not suit its encoding, where names would mislead.
std::string axis_names(const Array& mask, Encoding encoding, const Options& options) {
  const Channels channels = encoding.channels;
  const int64_t sides = mask.rank() - std::ssize(arranged({1, 1}, channels));
  if (sides != 2 && sides != 3) return {};
  const std::string space = sides == 2 ? "H W" : "D H W";
  if (channels == Channels::none) return "B " + space;
  if (mask.size(channels == Channels::first ? 1 : -1) != channel_count(encoding.form, options)) {
    return {};
  }
  const char* channel = encoding.form == Form::rgb ? "RGB" : "C";
  if (channels == Channels::first) return fmt::format("B {} {}", channel, space);
  return fmt::format("B {}{} {}", channels == Channels::wrapped ? "C " : "", space, channel);
}

void describe_options(const Options& options, Description& description) {
  const Options usual;
  const std::string classes =
      options.task == Task::binary ? "" : fmt::format(", C={}", options.classes);
  description.text("task", fmt::format("{}{}: {} against {}", name_of(options.task), classes,
                                       name_of(options.pred), name_of(options.target)));
  if (options.palette.defined() && options.task != Task::binary) {
    description.array("palette", options.palette);
  }
  if (options.ignore_index) description.text("ignore", std::to_string(*options.ignore_index));
  if (options.threshold != usual.threshold) {
    description.text("threshold", fmt::format("{}", options.threshold));
  }
  const auto unless_usual = [&](const char* name, auto value, auto usual_value) {
    if (value != usual_value) description.text(name, std::string(name_of(value)));
  };
  unless_usual("pooling", options.pooling, usual.pooling);
  unless_usual("reduction", options.reduction, usual.reduction);
  unless_usual("absent", options.absent, usual.absent);
  if (!options.background) description.text("background", "class 0 is left out");
}

constexpr int64_t max_channels = 3;
constexpr int64_t max_height = 4;
constexpr int64_t max_width = 4;
constexpr int64_t hollow = -1;

struct Side {
  std::string_view name;
  Array mask;
  Encoding encoding;
  std::string_view axes;
  std::optional<int64_t> ignore_index;

  /// A mask that does not suit its encoding is drawn as it is, by its last two axes.
  Channels channels() const { return axes.empty() ? Channels::none : encoding.channels; }
};

/// [C,H,W] of the first sample, and of a volume's first slice.
Array corner_of(Array mask, Channels channels) {
  if (channels == Channels::first) mask = mask.move_axis(1, -1);
  if (channels == Channels::none) mask = mask.unsqueeze(mask.rank());
  while (mask.rank() > 3) mask = mask[0];
  while (mask.rank() < 3) mask = mask.unsqueeze(0);
  return mask.narrow(0, 0, std::min(mask.size(0), max_height))
      .narrow(1, 0, std::min(mask.size(1), max_width))
      .narrow(2, 0, std::min(mask.size(2), max_channels))
      .move_axis(2, 0);
}

Picture::Cell cell_of(const Side& side, const Array& element, int64_t channel) {
  const double value = element.reals()[0];
  Picture::Cell cell{
      is_floating(element.dtype()) ? fmt::format("{:.3g}", value) : values_string(element),
      channel};
  if (side.ignore_index && value == static_cast<double>(*side.ignore_index)) {
    cell.group = hollow;
  } else if (side.channels() == Channels::none && side.encoding.form == Form::index) {
    cell.group = std::abs(value) < 0x1p53 ? static_cast<int64_t>(std::abs(value)) : 0;
  }
  return cell;
}

/// One plane under another.
std::vector<Picture::Row> planar_rows(const Side& side, const Array& corner) {
  std::vector<Picture::Row> rows;
  for (int64_t channel = 0; channel < corner.size(0); ++channel) {
    for (int64_t y = 0; y < corner.size(1); ++y) {
      Picture::Row& row = rows.emplace_back(Picture::Row{fmt::format("c{} h{}", channel, y)});
      for (int64_t x = 0; x < corner.size(2); ++x) {
        row.cells.push_back(cell_of(side, corner[channel][y][x], channel));
      }
    }
  }
  return rows;
}

/// The channels of each pixel next to each other.
std::vector<Picture::Row> interleaved_rows(const Side& side, const Array& corner) {
  std::vector<Picture::Row> rows;
  for (int64_t y = 0; y < corner.size(1); ++y) {
    Picture::Row& row = rows.emplace_back(Picture::Row{fmt::format("h{}", y)});
    for (int64_t x = 0; x < corner.size(2); ++x) {
      for (int64_t channel = 0; channel < corner.size(0); ++channel) {
        row.cells.push_back(cell_of(side, corner[channel][y][x], channel));
      }
    }
  }
  return rows;
}

void add_grid(const Side& side, Picture& picture) {
  Picture::Grid& grid = picture.grids.emplace_back();
  grid.title = fmt::format("{}: {}\n{}", side.name, name_of(side.encoding),
                           type_string(side.mask, side.axes));
  if (!side.mask.defined() || side.mask.numel() == 0) return;
  const Array corner = corner_of(side.mask, side.channels());
  grid.rows = side.channels() == Channels::first ? planar_rows(side, corner)
                                                 : interleaved_rows(side, corner);
  if (corner.numel() < side.mask.numel()) {
    picture.caption += fmt::format(" A corner of {}: {} of {} values.", side.name, corner.numel(),
                                   side.mask.numel());
  }
}

/// A corner of each mask, with its channels where its layout has them. The axes are as `axis_names`
/// gives them.
Picture picture_of(const Masks& masks, std::string_view pred_axes, std::string_view target_axes) {
  const Options& options = masks.options;
  Picture picture{.caption = "A colour is a channel, or a label where there are no channels."};
  if (options.ignore_index) picture.caption += " Hollow cells are ignored.";
  add_grid({"pred", masks.pred, options.pred, pred_axes}, picture);
  add_grid({"target", masks.target, options.target, target_axes, options.ignore_index}, picture);
  return picture;
}

}  // namespace

std::string_view name_of(Task task) {
  constexpr std::array<std::string_view, 3> names = {"multiclass", "binary", "multilabel"};
  return names.at(static_cast<size_t>(task));
}

std::string_view name_of(Form form) { return form_names.at(static_cast<size_t>(form)); }

std::string_view name_of(Encoding encoding) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const std::string_view form : form_names) {
      for (const char* suffix : channel_suffixes) all.push_back(std::string(form) + suffix);
    }
    return all;
  }();
  return names.at((static_cast<size_t>(encoding.form) * channel_suffixes.size()) +
                  static_cast<size_t>(encoding.channels));
}

std::string_view name_of(Pooling pooling) {
  constexpr std::array<std::string_view, 3> names = {"batch", "per_sample", "sample_mean"};
  return names.at(static_cast<size_t>(pooling));
}

std::string_view name_of(Reduction reduction) {
  constexpr std::array<std::string_view, 4> names = {"none", "macro", "micro", "weighted"};
  return names.at(static_cast<size_t>(reduction));
}

std::string_view name_of(Absent absent) {
  constexpr std::array<std::string_view, 4> names = {"nan", "zero", "one", "nan_unless_in_target"};
  return names.at(static_cast<size_t>(absent));
}

void describe(const Masks& masks, Description& description) {
  const Options& options = masks.options;
  const std::string pred_axes = axis_names(masks.pred, options.pred, options);
  const std::string target_axes = axis_names(masks.target, options.target, options);
  description.array("pred", masks.pred, pred_axes);
  description.array("target", masks.target, target_axes);
  description.draw(picture_of(masks, pred_axes, target_axes));
  describe_options(options, description);
  // In `multiclass`, labels beside scores differ in shape as a matter of course.
  if (options.task != Task::multiclass && broadcasts(masks)) {
    const Shape& pred = masks.pred.shape();
    const Shape& target = masks.target.shape();
    description.remark(
        "shapes", fmt::format("{} x {} would broadcast to {}", to_string(pred), to_string(target),
                              to_string(*broadcast(pred, target))));
  }
}

}  // namespace sf::segment
