// padding_independent. A call with another padded size shows which axes of an output follow it, and
// so where the output's real places are.
#include <fmt/format.h>

#include <map>

#include "fuzz/checks/checks.h"
#include "fuzz/checks/padded_arguments.h"

namespace sf::checks {
namespace {

constexpr std::string_view padding_label = "padding_independent";
/// For an axis that shrinks or grows, each length takes a call.
constexpr size_t most_sizes_probed = 6;

/// One way to read an output.
struct RealPlaces {
  /// For each axis that follows the padded size, each sample's number of real places.
  std::map<int64_t, Indices> extents;
  /// Without one, only what is real in every sample counts.
  std::optional<int64_t> batch_axis;
  /// The batch axis has this many places in a row for one sample, as after a reshape to [B*H].
  int64_t run = 1;
  /// The output has the batch and the padded size in this one axis, which is read as two.
  std::optional<int64_t> folded_axis;
};

class PaddingCheck {
 public:
  PaddingCheck(Subject& subject, const PaddedArguments& padding)
      : subject_(subject),
        padding_(padding),
        whole_(subject.outputs()),
        lengths_(padding.lengths(subject)),
        batch_(std::ssize(lengths_)),
        size_(padding.padded_size(subject)) {}

  void run() {
    subject_.evidence.cause = "no sample had padding";
    if (lengths_.empty() || std::ranges::min(lengths_) == size_) return;
    subject_.evidence.cause = "every other padded size was discarded, or raised";
    if (!probe()) return;
    subject_.evidence.cause = "no output has a real place";
    const auto refill = [&](const Arguments& arguments) {
      return padding_.refilled(subject_, arguments);
    };
    compare(refill, "with other values under the padding");
    const int64_t least = allowed(std::ranges::max(lengths_));
    if (least == size_ || !padding_.can_trim(subject_, least)) return;
    const auto trim = [&](const Arguments& arguments) {
      return padding_.resized(subject_, arguments, least);
    };
    // If a shorter input is refused, that is a case of its own.
    if (outputs_at(least))
      compare(trim, fmt::format("padded to {}={}", padding_.dim_name(), least));
  }

 private:
  int64_t allowed(int64_t least) const {
    return allowed_from(subject_, padding_.dim(), std::max<int64_t>(least, 1)).value_or(size_);
  }

  const std::optional<Outputs>& outputs_at(int64_t size) {
    const auto [known, is_new] = probes_.try_emplace(size);
    if (is_new && allowed(size) == size) {
      auto returned =
          try_call(subject_.function(), padding_.resized(subject_, subject_.arguments(), size));
      if (returned && returned->outputs.size() == whole_.size())
        known->second = std::move(returned->outputs);
    }
    return known->second;
  }

  /// Far from the case's own size, so that an axis with a stride changes too.
  bool probe() {
    const auto has_own_ranks = [&](const Outputs& outputs) {
      return std::ranges::equal(outputs, whole_, {}, &Array::rank, &Array::rank);
    };
    for (const int64_t size :
         {std::ranges::min(lengths_), allowed(2 * size_), allowed(1), allowed(size_ + 1)}) {
      if (size == size_) continue;
      const std::optional<Outputs>& outputs = outputs_at(size);
      if (!outputs || !has_own_ranks(*outputs)) continue;
      probed_ = *outputs;
      probed_size_ = size;
      return true;
    }
    return false;
  }

  /// What an input of only `length` gives along the axis, or less.
  int64_t extent_of(size_t output, int64_t axis, int64_t length) {
    const int64_t size = whole_[output].size(axis);
    if (length == size_) return size;
    // Added places, such as a class token's, may lie at either end.
    if (size - probed_[output].size(axis) == size_ - probed_size_)
      return std::clamp<int64_t>(length + size - size_, 0, length);
    if (probes_.size() < most_sizes_probed) outputs_at(length);
    int64_t extent = 0;
    for (const auto& [probed, outputs] : probes_) {
      if (probed <= length && outputs && (*outputs)[output].rank() == whole_[output].rank())
        extent = std::min((*outputs)[output].size(axis), size);
    }
    return extent;
  }

  std::vector<RealPlaces> readings_of(size_t output) {
    const Array& whole = whole_[output];
    RealPlaces places;
    std::vector<RealPlaces> readings;
    for (int64_t axis = 0; axis < whole.rank(); ++axis) {
      const int64_t probed = probed_[output].size(axis);
      if (probed == whole.size(axis)) continue;
      if (batch_ > 1 && whole.size(axis) == batch_ * size_ && probed == batch_ * probed_size_) {
        places.folded_axis = axis;
        continue;
      }
      for (const int64_t length : lengths_)
        places.extents[axis].push_back(extent_of(output, axis, length));
    }
    if (const auto folded = places.folded_axis) {
      if (!places.extents.empty()) return {};
      return {{{{*folded + 1, lengths_}}, folded, 1, folded},
              {{{*folded, lengths_}}, *folded + 1, 1, folded}};
    }
    if (places.extents.empty() || batch_ == 1) return {places};
    for (int64_t axis = 0; axis < whole.rank(); ++axis) {
      if (places.extents.contains(axis) || whole.size(axis) % batch_ != 0) continue;
      const int64_t each = whole.size(axis) / batch_;
      readings.push_back({places.extents, axis, std::max<int64_t>(each, 1)});
      if (each > 1) readings.push_back({places.extents, axis, 1});
    }
    const auto is_batch = [&](const RealPlaces& one) {
      return whole.size(one.batch_axis.value_or(0)) == batch_;
    };
    if (std::ranges::none_of(readings, is_batch)) readings.push_back(places);
    return readings;
  }

  /// The output as far as the longest sample reaches, with zeros at the padded places.
  Array real_part(Array array, const RealPlaces& places) const {
    if (const auto folded = places.folded_axis; folded && *folded < array.rank()) {
      Shape shape = array.shape();
      if (shape[*folded] % batch_ != 0) return array;
      shape[*folded] /= batch_;
      shape.insert(shape.begin() + places.batch_axis.value_or(0), batch_);
      array = array.reshape(shape);
    }
    const bool is_left = padding_.is_left();
    std::map<int64_t, Indices> extents = places.extents;
    for (auto& [axis, some] : extents) {
      if (!places.batch_axis) some = {std::ranges::min(some)};
      const int64_t longest = std::ranges::max(some);
      // The comparison reports such a shape.
      if (axis >= array.rank() || array.size(axis) < longest) return array;
      array = array.narrow(axis, is_left ? array.size(axis) - longest : 0, longest);
    }
    if (!places.batch_axis || *places.batch_axis >= array.rank()) return array;
    return replaced(array.copy(), Array(array.dtype(), array.shape()), [&](const Shape& index) {
      const int64_t sample = (index[*places.batch_axis] / places.run) % batch_;
      return std::ranges::any_of(extents, [&](const auto& entry) {
        const auto& [axis, some] = entry;
        return (is_left ? array.size(axis) - 1 - index[axis] : index[axis]) >= some[sample];
      });
    });
  }

  void compare(const std::function<Arguments(const Arguments&)>& change, const std::string& when) {
    const Outputs results =
        call_or_fail(subject_.function(), change(subject_.arguments()), padding_label, when)
            .outputs;
    if (results.size() != whole_.size())
      fail(padding_label,
           fmt::format("got {} outputs, and {} {}", whole_.size(), results.size(), when));
    for (size_t output = 0; output < whole_.size(); ++output) {
      const std::vector<RealPlaces> readings = readings_of(output);
      if (readings.empty()) continue;
      expect_one_fits(padding_label, readings, [&](const RealPlaces& places, Effort effort) {
        const View view = [&](const Array& array) { return real_part(array, places); };
        const auto wrong =
            difference(subject_, output, view, {change, output, results[output], view}, effort);
        return wrong ? std::optional(fmt::format("{}, as {}", *wrong, when)) : std::nullopt;
      });
    }
  }

  Subject& subject_;
  const PaddedArguments& padding_;
  const Outputs& whole_;
  Indices lengths_;
  int64_t batch_;
  int64_t size_;
  /// By padded size; nothing for one that is not allowed, or is refused.
  std::map<int64_t, std::optional<Outputs>> probes_;
  Outputs probed_;
  int64_t probed_size_ = 0;
};

}  // namespace

std::vector<Definition> padding_checks() {
  const auto prepare = [](const Signature& signature, const Check& check) -> Run {
    return [padding = PaddedArguments(signature, check.text)](Subject& subject) {
      PaddingCheck(subject, padding).run();
    };
  };
  return {{.name = padding_label, .prepare = prepare, .takes_text = true}};
}

}  // namespace sf::checks
