// Batches to refuse: a valid one, with one flaw put into it.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "properties/collate/contract.h"

namespace sf::collation {
namespace {

enum class Flaw : uint8_t { trailing_size, rank, dtype, missing_field, unsupported };

std::string_view name_of(Flaw flaw) {
  constexpr std::array<std::string_view, 5> names = {"trailing_size", "rank", "dtype",
                                                     "missing_field", "unsupported"};
  return names.at(static_cast<size_t>(flaw));
}

std::vector<Flaw> flaws_for(const Supports& supports) {
  std::vector<Flaw> flaws;
  if (supports.ragged == Ragged::first_axis && supports.rank.value_or(2) > 1) {
    flaws.push_back(Flaw::trailing_size);
  }
  flaws.push_back(Flaw::rank);
  if (supports.dtypes.size() > 1 && !supports.casts_to_first_dtype) flaws.push_back(Flaw::dtype);
  if (supports.fields) flaws.push_back(Flaw::missing_field);
  flaws.push_back(Flaw::unsupported);
  return flaws;
}

/// Like `usual`, but for the flaw.
Array draw_odd_value(Source& src, Flaw flaw, const Array& usual, const Supports& supports) {
  Shape shape = usual.shape();
  DType dtype = usual.dtype();
  if (flaw == Flaw::trailing_size) {
    const int64_t axis = src.integer("axis", 1, usual.rank() - 1);
    shape[axis] = src.dim("size", 1, 4096);
    if (shape[axis] == usual.size(axis)) ++shape[axis];
  } else if (flaw == Flaw::rank) {
    if (usual.rank() > 0 && src.flag("fewer_axes")) {
      shape.erase(shape.begin() + src.integer("axis", 0, usual.rank() - 1));
    } else {
      const int64_t axis = src.integer("axis", 0, usual.rank());
      shape.insert(shape.begin() + axis, src.dim("size", 1, 4096));
    }
  } else {
    std::vector<DType> others = supports.dtypes;
    std::erase(others, dtype);
    dtype = src.pick("dtype", others);
  }
  return src.array("values", dtype, shape);
}

/// Whether `later` broadcasts to a slot that has its length and the other axes of `first`.
bool broadcasts_into_first(const Array& first, const Array& later) {
  if (later.rank() > first.rank()) {
    const auto extra = later.shape().begin() + (later.rank() - first.rank());
    if (std::any_of(later.shape().begin(), extra, [](int64_t size) { return size != 1; }))
      return false;
  }
  for (int64_t axis = -std::min(first.rank() - 1, later.rank()); axis < 0; ++axis) {
    if (later.size(axis) != 1 && later.size(axis) != first.size(axis)) return false;
  }
  return true;
}

/// Scalars, empty samples or no sample at all. A target need not take them, but must not break.
InvalidBatch draw_unsupported(Source& src, Supports supports) {
  supports.scalars = true;
  supports.empty_samples = EmptySamples::all;
  Batch batch = draw_batch(src, supports, /*extremes=*/false);
  if (src.flag("no_samples")) batch.samples.clear();
  return {.batch = batch, .flaw = "a batch beyond what it declares", .may_accept = true};
}

}  // namespace

InvalidBatch draw_invalid_batch(Source& src, const Supports& supports) {
  const Flaw flaw = src.pick("flaw", flaws_for(supports));
  for (const Flaw each : {Flaw::trailing_size, Flaw::rank, Flaw::dtype, Flaw::missing_field}) {
    src.note(fmt::format("wrong_{}", name_of(each)), flaw == each ? 1 : 0);
  }
  src.note("odd_is_first", 0);
  src.note("broadcasts", 0);
  if (flaw == Flaw::unsupported) return draw_unsupported(src, supports);
  Supports complete = supports;
  complete.optional_fields = false;
  Batch batch = draw_batch(src, complete, /*extremes=*/false);

  // The odd sample joins the valid ones, at any place: a check often trusts the first.
  Sample odd = batch.samples.front();
  const int64_t place = src.integer("place", 0, std::ssize(batch.samples));
  const int64_t field = src.integer("field", 0, std::ssize(odd) - 1);
  const Array usual = odd[field].second;
  std::string text;
  if (flaw == Flaw::missing_field) {
    assume(odd.size() > 1 && !(batch.structure == Structure::dict && supports.optional_fields));
    odd.erase(batch.structure == Structure::dict ? odd.begin() + field : odd.end() - 1);
    text = fmt::format("a sample with {} of the {} fields", odd.size(), odd.size() + 1);
  } else {
    assume(flaw != Flaw::trailing_size || usual.rank() > 1);
    const Array value = odd[field].second =
        src.group("odd", [&](Source& part) { return draw_odd_value(part, flaw, usual, supports); });
    text = fmt::format("{} beside {}", type_string(value), type_string(usual));
    src.note("broadcasts",
             broadcasts_into_first(place == 0 ? value : usual, place == 0 ? usual : value) ? 1 : 0);
  }
  src.note("odd_is_first", place == 0 ? 1 : 0);
  batch.samples.insert(batch.samples.begin() + place, odd);
  for (const auto& [key, unused] : batch.pad_values)
    assume(pads_to_a_sane_size(column(batch, key)));
  return {.batch = batch, .flaw = text, .may_accept = flaw == Flaw::dtype};
}

}  // namespace sf::collation
