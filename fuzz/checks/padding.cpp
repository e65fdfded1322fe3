// padding_independent. A call with another padded size shows which axes of an output follow it, and
// so where the output's real places are.
#include <fmt/format.h>

#include <map>

#include "fuzz/checks/checks.h"
#include "fuzz/checks/padded_arguments.h"
#include "fuzz/checks/readings.h"
#include "fuzz/checks/real_places.h"

namespace sf::checks {
namespace {

constexpr std::string_view padding_label = "padding_independent";
/// For an axis that shrinks or grows, each length takes a call.
constexpr size_t most_sizes_probed = 6;

/// Of more places that are added to an axis, all are taken to lie at one end.
constexpr int64_t most_added_apart = 4;

/// Whether the function would be given anything else.
bool passes_other_values(const Subject& subject, const Arguments& others) {
  return std::ranges::any_of(places_in(others), [&](OperandPlace place) {
    const Array& own = place.in(subject.arguments());
    return subject.signature().parameters[place.argument].is_passed &&
           (own.shape() != place.in(others).shape() || own.reals() != place.in(others).reals());
  });
}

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
    subject_.evidence.cause = "the mask was None";
    if (padding_.lacks_mask(subject_)) return;
    subject_.evidence.cause = "no sample had padding";
    if (lengths_.empty() || std::ranges::min(lengths_) == size_) return;
    subject_.evidence.cause = "every other padded size was discarded, or raised";
    if (!probe()) return;
    subject_.evidence.cause = "no argument has the padded axis";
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
  int64_t allowed(int64_t least) const { return padding_.allowed_from(subject_, least); }

  const std::optional<Outputs>& outputs_at(int64_t size) {
    const auto [known, is_new] = probes_.try_emplace(size);
    if (is_new && allowed(size) == size) {
      auto returned = try_resized(subject_, padding_.resized(subject_, subject_.arguments(), size),
                                  padding_.dim_name(), size);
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
  int64_t size_at(size_t output, int64_t axis, int64_t length) {
    const int64_t size = whole_[output].size(axis);
    if (length == size_) return size;
    if (probes_.size() < most_sizes_probed) outputs_at(length);
    int64_t found = 0;
    for (const auto& [probed, outputs] : probes_) {
      if (probed <= length && outputs && (*outputs)[output].rank() == whole_[output].rank())
        found = std::min((*outputs)[output].size(axis), size);
    }
    return found;
  }

  /// The places that the axis has beyond the padded size, if that is the same for every such size.
  /// `merged` samples share the axis.
  std::optional<int64_t> added_places(size_t output, int64_t axis, int64_t merged) const {
    const int64_t added = (whole_[output].size(axis) / merged) - size_;
    return probed_[output].size(axis) == merged * (probed_size_ + added) ? std::optional(added)
                                                                         : std::nullopt;
  }

  /// Up to `far` of the added places lie beyond the padding.
  RealExtent extent_of(size_t output, int64_t axis, int64_t merged, int64_t far) {
    const std::optional<int64_t> added = added_places(output, axis, merged);
    RealExtent extent{.far = std::clamp<int64_t>(added.value_or(0), 0, far)};
    for (const int64_t length : lengths_) {
      extent.near.push_back(added ? std::max<int64_t>(length + *added - extent.far, 0)
                                  : size_at(output, axis, length) / merged);
    }
    return extent;
  }

  /// The batch has an axis of its own, or shares one that does not follow the padded size.
  void add_plain_readings(size_t output, const Indices& following, int64_t far,
                          std::vector<RealPlaces>& readings) {
    const Array& whole = whole_[output];
    RealPlaces places;
    for (const int64_t axis : following) places.extents[axis] = extent_of(output, axis, 1, far);
    bool has_batch_axis = false;
    for (int64_t axis = 0; axis < whole.rank() && batch_ > 1 && !following.empty(); ++axis) {
      if (places.extents.contains(axis) || whole.size(axis) % batch_ != 0) continue;
      const int64_t each = whole.size(axis) / batch_;
      readings.push_back({places.extents, axis, std::max<int64_t>(each, 1)});
      if (each > 1) readings.push_back({places.extents, axis, 1});
      has_batch_axis |= each == 1;
    }
    if (!has_batch_axis) readings.push_back(places);
  }

  /// The batch shares the axis `folded` with the padded size, before it or after it.
  void add_folded_readings(size_t output, const Indices& following, int64_t folded, int64_t far,
                           std::vector<RealPlaces>& readings) {
    if (batch_ == 1 || whole_[output].size(folded) % batch_ != 0 ||
        probed_[output].size(folded) % batch_ != 0)
      return;
    for (const int64_t batch_axis : {folded, folded + 1}) {
      RealPlaces places{.batch_axis = batch_axis, .folded_axis = folded};
      for (const int64_t axis : following)
        places.extents[axis + (axis >= batch_axis ? 1 : 0)] =
            extent_of(output, axis, axis == folded ? batch_ : 1, far);
      readings.push_back(std::move(places));
    }
  }

  std::vector<RealPlaces> readings_of(size_t output) {
    Indices following;
    int64_t added = 0;
    for (int64_t axis = 0; axis < whole_[output].rank(); ++axis) {
      if (probed_[output].size(axis) == whole_[output].size(axis)) continue;
      following.push_back(axis);
      added = std::max({added, added_places(output, axis, 1).value_or(0),
                        added_places(output, axis, batch_).value_or(0)});
    }
    std::vector<RealPlaces> readings;
    for (int64_t far = 0; far <= added; far += added > most_added_apart ? added : 1) {
      add_plain_readings(output, following, far, readings);
      for (const int64_t folded : following)
        add_folded_readings(output, following, folded, far, readings);
    }
    return readings;
  }

  void compare(const std::function<Arguments(const Arguments&)>& change, const std::string& when) {
    const Arguments others = change(subject_.arguments());
    if (!passes_other_values(subject_, others)) return;
    const Outputs results = outputs_for(subject_, others, padding_label, when);
    for (size_t output = 0; output < whole_.size(); ++output) {
      const auto wrong = unless_one_fits(readings_of(output), [&](const RealPlaces& places,
                                                                  Effort effort) {
        const View view = [&](const Array& array) {
          return real_part(array, places, batch_, padding_.is_left());
        };
        return difference(subject_, output, view, {change, output, results[output], view}, effort);
      });
      if (wrong) fail(padding_label, fmt::format("{}, as {}", *wrong, when));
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
