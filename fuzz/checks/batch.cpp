// batch_independent. Where an output has its samples is read from how its shape follows the batch.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/checks/checks.h"
#include "fuzz/checks/readings.h"
#include "fuzz/checks/samples.h"

namespace sf::checks {
namespace {

constexpr std::string_view shape_label = "batch_independent: shape";

/// A call on part of the batch.
struct Part {
  Window window;
  Outputs alone;
};

/// An axis of an output, read as [outer, batch, the rest]. Without `outer`, samples of unequal
/// lengths lie end to end.
struct Placement {
  int64_t axis = 0;
  std::optional<int64_t> outer;
  bool is_padded_in_front = false;
};

/// Outputs that are lists with an entry for each sample, among others that are not.
struct Listing {
  int64_t lists = 0;
  int64_t first = 0;
  /// The entries of one sample follow each other, and not those of one list.
  bool is_by_sample = false;

  int64_t place(int64_t list, int64_t sample, int64_t samples) const {
    return first + (is_by_sample ? (sample * lists) + list : (list * samples) + sample);
  }
};

class BatchCheck {
 public:
  BatchCheck(Subject& subject, const SampleDim& dim)
      : subject_(subject), dim_(dim), whole_(subject.outputs()), batch_(dim.size(subject)) {
    subject.evidence.cause = "the signature allows no smaller batch";
    for (const Window window : dim.windows(subject)) {
      // If a smaller batch is refused, that is a case of its own.
      subject.evidence.cause = "every smaller batch was discarded, or raised";
      if (auto alone =
              try_resized(subject, dim.select(subject, subject.arguments(), window.indices()),
                          dim.name(), window.size))
        parts_.push_back({window, std::move(alone->outputs)});
    }
  }

  void run() {
    if (parts_.empty()) return;
    if (std::ranges::any_of(parts_,
                            [&](const Part& part) { return part.alone.size() != whole_.size(); })) {
      compare_lists();
      return;
    }
    bool has_samples = false;
    for (size_t output = 0; output < whole_.size(); ++output) has_samples |= compare_output(output);
    if (!has_samples) {
      fail(shape_label,
           fmt::format("no output has an axis that follows {}; return a result for each sample",
                       dim_.name()));
    }
  }

 private:
  static std::string samples(Window window) {
    if (window.size == 1) return fmt::format("sample {}", window.start);
    return fmt::format("samples {} to {}", window.start, window.start + window.size - 1);
  }

  static std::string differs(const Part& part, const std::string& how) {
    return fmt::format("{}, as for {} alone", how, samples(part.window));
  }

  /// Between an output of the part and what `take` makes of output `in_whole` of the whole batch.
  std::optional<std::string> difference(const Part& part, size_t output, size_t in_whole,
                                        const View& take, Effort effort) {
    const auto cut = [&](const Arguments& arguments) {
      return dim_.select(subject_, arguments, part.window.indices());
    };
    const auto wrong =
        checks::difference(subject_, in_whole, take, {cut, output, part.alone[output]}, effort);
    return wrong ? std::optional(differs(part, *wrong)) : std::nullopt;
  }

  std::optional<std::string> difference(const Listing& listing, Effort effort) {
    for (const Part& part : parts_) {
      const auto [start, size] = part.window;
      for (int64_t entry = 0; entry < listing.lists * size; ++entry) {
        const int64_t in_whole = listing.place(entry / size, start + (entry % size), batch_);
        if (auto wrong = difference(part, listing.place(entry / size, entry % size, size), in_whole,
                                    std::identity(), effort)) {
          return wrong;
        }
      }
    }
    return std::nullopt;
  }

  void compare_lists() {
    const auto missing = [&](const Part& part) {
      return std::ssize(whole_) - std::ssize(part.alone);
    };
    const int64_t lists = missing(parts_[0]) / (batch_ - parts_[0].window.size);
    const int64_t others = std::ssize(whole_) - (lists * batch_);
    for (const Part& part : parts_) {
      if (lists > 0 && others >= 0 && missing(part) == lists * (batch_ - part.window.size))
        continue;
      fail(shape_label, differs(part, fmt::format("got {} outputs, which does not follow from {}",
                                                  whole_.size(), part.alone.size())));
    }
    std::vector<Listing> listings;
    for (int64_t first = 0; first <= others; ++first)
      listings.insert(listings.end(), {{lists, first, false}, {lists, first, true}});
    expect_one_fits("batch_independent", listings, [&](const Listing& listing, Effort effort) {
      return difference(listing, effort);
    });
  }

  [[noreturn]] void fail_on_shape(size_t output, const Part& part) const {
    fail(shape_label,
         fmt::format("{}{} for {}={} and {} for {}={}: not just one axis follows the batch",
                     output_prefix(output, whole_), type_string(whole_[output]), dim_.name(),
                     batch_, type_string(part.alone[output]), dim_.name(), part.window.size));
  }

  /// Those whose size is not the whole batch's in some part.
  std::vector<int64_t> varying_axes(size_t output) const {
    const Array& whole = whole_[output];
    std::vector<int64_t> axes;
    for (const Part& part : parts_) {
      const Array& alone = part.alone[output];
      if (alone.rank() != whole.rank() || alone.defined() != whole.defined())
        fail_on_shape(output, part);
      for (int64_t axis = 0; axis < whole.rank(); ++axis) {
        if (alone.size(axis) > whole.size(axis)) fail_on_shape(output, part);
        if (alone.size(axis) == whole.size(axis) || std::ranges::count(axes, axis) > 0) continue;
        axes.push_back(axis);
        if (axes.size() > 1 && !dim_.may_be_padded()) fail_on_shape(output, part);
      }
    }
    return axes;
  }

  std::vector<Placement> placements(size_t output, const std::vector<int64_t>& axes) const {
    std::vector<Placement> found;
    for (const int64_t axis : axes) {
      const int64_t each = whole_[output].size(axis) / batch_;
      const auto follows = [&](const Part& part) {
        return part.alone[output].size(axis) == each * part.window.size;
      };
      if (each * batch_ != whole_[output].size(axis) || !std::ranges::all_of(parts_, follows))
        continue;
      for (int64_t outer = 1; outer <= each; ++outer) {
        if (each % outer != 0) continue;
        found.push_back({axis, outer});
        if (axes.size() > 1) found.push_back({axis, outer, true});
      }
    }
    // Unequal samples may add up to a multiple of their number.
    if ((found.empty() || dim_.is_ragged()) && axes.size() == 1)
      found.push_back({axes[0], std::nullopt});
    if (found.empty()) fail_on_shape(output, parts_[0]);
    return found;
  }

  /// The window's share of the whole output, without padding.
  Array share(Array whole, Placement placement, Window window, const Shape& shape) const {
    const int64_t axis = placement.axis;
    for (int64_t other = 0; other < whole.rank(); ++other) {
      const int64_t start = placement.is_padded_in_front ? whole.size(other) - shape[other] : 0;
      if (other != axis) whole = whole.narrow(other, start, shape[other]);
    }
    if (!placement.outer) {
      if (window.start == 0) return whole.narrow(axis, 0, shape[axis]);
      return whole.narrow(axis, whole.size(axis) - shape[axis], shape[axis]);
    }
    Shape split = whole.shape();
    split[axis] /= *placement.outer * batch_;
    split.insert(split.begin() + axis, {*placement.outer, batch_});
    return whole.reshape(split).narrow(axis + 1, window.start, window.size).reshape(shape);
  }

  std::optional<std::string> difference(size_t output, Placement placement, Effort effort) {
    for (const Part& part : parts_) {
      const auto [start, size] = part.window;
      // Of samples that lie end to end, only the first and the last have a known place.
      if (!placement.outer && start > 0 && start + size < batch_) continue;
      const auto take = [&](const Array& whole) {
        return share(whole, placement, part.window, part.alone[output].shape());
      };
      if (auto wrong = difference(part, output, output, take, effort)) return wrong;
    }
    return std::nullopt;
  }

  /// False if the output does not follow the batch.
  bool compare_output(size_t output) {
    const std::vector<int64_t> axes = varying_axes(output);
    if (axes.empty()) return whole_[output].numel() == 0;
    expect_one_fits(
        "batch_independent", placements(output, axes),
        [&](Placement placement, Effort effort) { return difference(output, placement, effort); });
    return true;
  }

  Subject& subject_;
  const SampleDim& dim_;
  const Outputs& whole_;
  int64_t batch_;
  std::vector<Part> parts_;
};

}  // namespace

std::vector<Definition> batch_checks() {
  const auto prepare = [](const Signature& signature, const Check& check) -> Run {
    return [dim = SampleDim(signature, check.text, SampleDim::Use::cut)](Subject& subject) {
      BatchCheck(subject, dim).run();
    };
  };
  return {{.name = "batch_independent", .prepare = prepare, .takes_text = true}};
}

}  // namespace sf::checks
