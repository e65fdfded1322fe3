// equivariant. A call with another size of the dim shows which axes of an output follow it.
#include <fmt/format.h>

#include <numeric>

#include "fuzz/checks/checks.h"
#include "fuzz/checks/readings.h"
#include "fuzz/checks/samples.h"

namespace sf::checks {
namespace {

constexpr size_t most_orders_read = 64;
/// Telling the samples' shares of a packed axis takes a call for each.
constexpr int64_t most_called_alone = 16;

/// For each axis of an output, the places that its slices move to; empty if they stay.
using Reordering = std::vector<Indices>;

/// Of an axis that is read as [outer, samples, the rest], with `shares[s]` places for sample s.
Indices places_for(const Indices& order, const Indices& shares, int64_t outer) {
  Indices starts(shares.size());
  std::exclusive_scan(shares.begin(), shares.end(), starts.begin(), int64_t{0});
  const int64_t period = starts.back() + shares.back();
  Indices places;
  for (int64_t round = 0; round < outer; ++round) {
    for (const int64_t sample : order) {
      for (int64_t place = 0; place < shares[sample]; ++place)
        places.push_back((round * period) + starts[sample] + place);
    }
  }
  return places;
}

class PermutationCheck {
 public:
  PermutationCheck(Subject& subject, const SampleDim& dim)
      : subject_(subject), dim_(dim), whole_(subject.outputs()), count_(dim.size(subject)) {}

  void run() {
    subject_.evidence.cause = "the dim was too short to permute";
    if (count_ < 2) return;
    subject_.evidence.cause = "every other size of the dim was discarded, or raised";
    if (!probe()) return;
    subject_.evidence.cause = "the result is empty";
    // These two make every other order.
    Indices order = Window{0, count_}.indices();
    std::swap(order[0], order[1]);
    compare(order, "with the first two swapped");
    std::swap(order[0], order[1]);
    std::ranges::rotate(order, order.begin() + 1);
    if (count_ > 2) compare(order, "with the first moved to the end");
    // The others must not vouch for it.
    if (has_unread_output_)
      subject_.evidence = {.cause = "the samples could not be told apart in an output"};
  }

 private:
  std::optional<Returned> call_with(const Indices& samples) const {
    return try_resized(subject_, dim_.select(subject_, subject_.arguments(), samples), dim_.name(),
                       std::ssize(samples));
  }

  /// A larger size comes first: it keeps the longest sample, and no axis is squeezed away.
  bool probe() {
    for (const int64_t least : {count_ + 1, std::max<int64_t>(count_ / 2, 2), int64_t{1}}) {
      probed_count_ = allowed_from(subject_, dim_.variable(), least).value_or(count_);
      if (probed_count_ == count_) continue;
      Indices samples = Window{0, probed_count_}.indices();
      for (int64_t& sample : samples) sample %= count_;
      std::optional<Returned> returned = call_with(samples);
      if (!returned) continue;
      probed_ = std::move(returned->outputs);
      return true;
    }
    return false;
  }

  /// Each sample's size along the axis, when it is alone; empty unless they add up.
  Indices shares_of(size_t output, int64_t axis) {
    if (count_ > most_called_alone || allowed_from(subject_, dim_.variable(), 1) != 1) return {};
    while (std::ssize(alone_) < count_)
      alone_.push_back(call_with({std::ssize(alone_)}).value_or(Returned{}).outputs);
    Indices shares;
    for (const Outputs& outputs : alone_) {
      if (outputs.size() != whole_.size() || outputs[output].rank() != whole_[output].rank())
        return {};
      shares.push_back(outputs[output].size(axis));
    }
    return std::reduce(shares.begin(), shares.end()) == whole_[output].size(axis) ? shares
                                                                                  : Indices();
  }

  /// The ways in which the axis may move; none if that cannot be told.
  std::vector<Indices> moves_of(size_t output, int64_t axis, int64_t probed, const Indices& order) {
    const int64_t size = whole_[output].size(axis);
    if (size == probed) return {{}};
    std::vector<Indices> moves;
    const int64_t each = size / count_;
    for (int64_t outer = 1; size % count_ == 0 && probed == each * probed_count_ && outer <= each;
         ++outer) {
      if (each % outer == 0)
        moves.push_back(places_for(order, Indices(count_, each / outer), outer));
    }
    // Unequal samples may add up to a multiple of their number.
    if (each > 1 || moves.empty()) {
      const Indices shares = shares_of(output, axis);
      if (!shares.empty()) moves.push_back(places_for(order, shares, 1));
      if (shares.empty() && count_ > most_called_alone && dim_.is_ragged()) return {};
    }
    if (dim_.may_be_padded() && probed_count_ < count_) return {};
    return moves;
  }

  std::vector<Reordering> reorderings_of(size_t output, const Array& probed, const Indices& order) {
    if (probed.rank() != whole_[output].rank()) return {};
    std::vector<Reordering> all = {{}};
    for (int64_t axis = 0; axis < whole_[output].rank(); ++axis) {
      std::vector<Reordering> longer;
      for (const Indices& move : moves_of(output, axis, probed.size(axis), order)) {
        for (const Reordering& start : all) longer.emplace_back(start).push_back(move);
      }
      all = std::move(longer);
      if (all.size() > most_orders_read) return {};
    }
    return all;
  }

  /// For each way to read the outputs as lists with an entry for each sample, among others: where
  /// the lists start, and the place to which each entry moves.
  std::vector<std::pair<int64_t, Indices>> listings_for(const Indices& order) const {
    const int64_t lists = (std::ssize(probed_) - std::ssize(whole_)) / (probed_count_ - count_);
    const int64_t others = std::ssize(whole_) - (lists * count_);
    if (probed_.size() == whole_.size()) return {{others, {}}};
    std::vector<std::pair<int64_t, Indices>> listings;
    for (int64_t first = 0; first <= others && lists > 0; ++first) {
      for (const int64_t outer : {lists, int64_t{1}})
        listings.emplace_back(first, places_for(order, Indices(count_, lists / outer), outer));
    }
    return listings;
  }

  std::optional<std::string> moved_difference(const Variant& variant, const Array& probed,
                                              const Indices& order) {
    const std::vector<Reordering> readings = reorderings_of(variant.output, probed, order);
    has_unread_output_ |= readings.empty();
    return unless_one_fits(readings, [&](const Reordering& moves, Effort effort) {
      const auto moved = [&](Array array) {
        for (int64_t axis = 0; axis < array.rank(); ++axis) {
          if (!moves[axis].empty()) array = index_select(array, axis, moves[axis]);
        }
        return array;
      };
      return difference(subject_, variant.output, moved, variant, effort);
    });
  }

  void compare(const Indices& order, std::string_view how) {
    const auto permute = [&](const Arguments& arguments) {
      return dim_.select(subject_, arguments, order);
    };
    const std::string when = fmt::format("{} along {}", how, dim_.name());
    const Outputs results =
        outputs_for(subject_, permute(subject_.arguments()), "equivariant", when);
    const auto listings = listings_for(order);
    const bool had_unread_output = has_unread_output_ || listings.empty();
    has_unread_output_ = had_unread_output;
    const auto wrong = unless_one_fits(listings, [&](const auto& listing, Effort effort) {
      const auto& [first, places] = listing;
      has_unread_output_ = had_unread_output;
      std::optional<std::string> found;
      for (size_t entry = 0; entry < places.size() && !found; ++entry) {
        const size_t output = first + entry;
        found = difference(subject_, first + places[entry], std::identity(),
                           {permute, output, results[output]}, effort);
      }
      for (size_t output = 0; output < whole_.size() && !found; ++output) {
        const bool is_before = std::cmp_less(output, first);
        if (!is_before && output < first + places.size()) continue;
        const Array& probed = probed_[is_before ? output : output + probed_.size() - whole_.size()];
        found = moved_difference({permute, output, results[output]}, probed, order);
      }
      return found;
    });
    if (wrong) fail("equivariant", fmt::format("{}, as {}", *wrong, when));
  }

  Subject& subject_;
  const SampleDim& dim_;
  const Outputs& whole_;
  int64_t count_;
  Outputs probed_;
  int64_t probed_count_ = 0;
  std::vector<Outputs> alone_;
  bool has_unread_output_ = false;
};

}  // namespace

std::vector<Definition> permutation_checks() {
  const auto prepare = [](const Signature& signature, const Check& check) -> Run {
    return [dim = SampleDim(signature, check.text, SampleDim::Use::reorder)](Subject& subject) {
      PermutationCheck(subject, dim).run();
    };
  };
  return {{.name = "equivariant", .prepare = prepare, .takes_text = true}};
}

}  // namespace sf::checks
