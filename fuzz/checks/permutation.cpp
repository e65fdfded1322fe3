// equivariant. A call with another size of the dim shows which axes of an output follow it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "fuzz/checks/checks.h"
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
    // These two make every other order.
    Indices order = Window{0, count_}.indices();
    std::swap(order[0], order[1]);
    compare(order, "with the first two swapped");
    std::swap(order[0], order[1]);
    std::ranges::rotate(order, order.begin() + 1);
    if (count_ > 2) compare(order, "with the first moved to the end");
  }

 private:
  std::optional<Returned> call_with(const Indices& samples) const {
    return try_call(subject_.function(), dim_.select(subject_, subject_.arguments(), samples));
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
  std::vector<Indices> moves_of(size_t output, int64_t axis, const Indices& order) {
    const int64_t size = whole_[output].size(axis);
    const int64_t probed = probed_[output].size(axis);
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

  std::vector<Reordering> reorderings_of(size_t output, const Indices& order) {
    if (probed_[output].rank() != whole_[output].rank()) return {};
    std::vector<Reordering> all = {{}};
    for (int64_t axis = 0; axis < whole_[output].rank(); ++axis) {
      std::vector<Reordering> longer;
      for (const Indices& move : moves_of(output, axis, order)) {
        for (const Reordering& start : all) longer.emplace_back(start).push_back(move);
      }
      all = std::move(longer);
      if (all.size() > most_orders_read) return {};
    }
    return all;
  }

  void compare(const Indices& order, std::string_view how) {
    const auto permute = [&](const Arguments& arguments) {
      return dim_.select(subject_, arguments, order);
    };
    const std::string when = fmt::format("{} along {}", how, dim_.name());
    const Outputs results =
        call_or_fail(subject_.function(), permute(subject_.arguments()), "equivariant", when)
            .outputs;
    if (results.size() != whole_.size())
      fail("equivariant",
           fmt::format("got {} outputs, and {} {}", whole_.size(), results.size(), when));
    const auto differs = [&](size_t output, const View& view, size_t in_results, Effort effort) {
      const auto wrong =
          difference(subject_, output, view, {permute, in_results, results[in_results]}, effort);
      return wrong ? std::optional(fmt::format("{}, as {}", *wrong, when)) : std::nullopt;
    };
    if (probed_.size() != whole_.size()) return compare_lists(order, differs);
    subject_.evidence.cause = "no output's axes could be matched with the samples";
    for (size_t output = 0; output < whole_.size(); ++output) {
      const std::vector<Reordering> readings = reorderings_of(output, order);
      if (readings.empty()) continue;
      expect_one_fits("equivariant", readings, [&](const Reordering& moves, Effort effort) {
        const auto moved = [&](Array array) {
          for (int64_t axis = 0; axis < array.rank(); ++axis) {
            if (!moves[axis].empty()) array = index_select(array, axis, moves[axis]);
          }
          return array;
        };
        return differs(output, moved, output, effort);
      });
    }
  }

  /// For outputs that are lists with an entry for each sample, among others that are not.
  template <class Differs>
  void compare_lists(const Indices& order, const Differs& differs) {
    subject_.evidence.cause = "the number of outputs does not follow the dim";
    const int64_t lists = (std::ssize(probed_) - std::ssize(whole_)) / (probed_count_ - count_);
    const int64_t others = std::ssize(whole_) - (lists * count_);
    if (lists <= 0 || others < 0) return;
    std::vector<Indices> readings;
    for (int64_t first = 0; first <= others; ++first) {
      for (const int64_t outer : {lists, int64_t{1}}) {
        Indices& places = readings.emplace_back(Window{0, std::ssize(whole_)}.indices());
        std::ranges::transform(places_for(order, Indices(count_, lists / outer), outer),
                               places.begin() + first,
                               [&](int64_t place) { return first + place; });
      }
    }
    expect_one_fits("equivariant", readings, [&](const Indices& places, Effort effort) {
      std::optional<std::string> wrong;
      for (size_t output = 0; output < places.size() && !wrong; ++output)
        wrong = differs(places[output], std::identity(), output, effort);
      return wrong;
    });
  }

  Subject& subject_;
  const SampleDim& dim_;
  const Outputs& whole_;
  int64_t count_;
  Outputs probed_;
  int64_t probed_count_ = 0;
  std::vector<Outputs> alone_;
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
