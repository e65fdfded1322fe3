// The drawer's values. Each comes from the draft if it is there, else by chance, else is simplest.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/large/large.h"
#include "fuzz/engine/plain.h"
#include "fuzz/engine/text.h"

namespace sf::engine {
namespace {

/// Towards the simplest first, so that shrinking gets past a gap.
int64_t nearest_allowed(int64_t value, const Range& range,
                        const std::function<bool(int64_t)>& allowed) {
  constexpr int64_t widest_gap = 1 << 16;
  const int64_t step = value < 0 ? 1 : -1;
  for (int64_t near = value; near != value + (step * widest_gap) && range.holds(near);
       near += step) {
    if (allowed(near)) return near;
  }
  return range.lo;
}

}  // namespace

std::optional<Number> Drawer::drafted_number(std::string_view name, const Range& range) {
  check_bounds(name, range);
  const Node* draft = find(name);
  if (draft == nullptr) return std::nullopt;
  if (const auto cause = plan_.strict ? why_outside(*draft, range) : std::nullopt) {
    misfit(name, *cause);
  }
  const std::optional<Number> number = number_in(*draft);
  if (!number) return std::nullopt;
  return range.clamp(*number);
}

int64_t Drawer::count(Kind kind, std::string_view name, int64_t lo, int64_t hi,
                      const std::function<bool(int64_t)>& allowed) {
  const Range range = Range::integers(kind == Kind::size ? std::max<int64_t>(lo, 0) : lo, hi);
  int64_t value = 0;
  if (const auto drafted = drafted_number(name, range)) {
    value = to_integer(*drafted);
    if (kind == Kind::size && plan_.chance != nullptr && value > 0) {
      plan_.chance->set_volume(saturating_multiply(plan_.chance->volume(), value));
    }
  } else if (plan_.chance != nullptr) {
    value = kind == Kind::size ? plan_.chance->size(range) : plan_.chance->integer(range);
  } else {
    value = simplest_value(kind, range);
  }
  if (allowed && !allowed(value)) {
    const int64_t nearest = nearest_allowed(value, range, allowed);
    if (find(name) != nullptr) {
      misfit(name, fmt::format("{} is not allowed here; {} is", value, nearest));
    }
    value = nearest;
  }
  if (plan_.record) record(name, {.kind = kind, .value = value, .range = range});
  note_at_root(name, value);
  return value;
}

double Drawer::real(std::string_view name, double lo, double hi) {
  const Range range = Range::reals(lo, hi);
  std::optional<Number> value = drafted_number(name, range);
  if (!value) value = plan_.chance != nullptr ? plan_.chance->real(range) : range.simplest();
  if (plan_.record) record(name, {.kind = Kind::real, .real = to_real(*value), .range = range});
  return to_real(*value);
}

bool Drawer::flag(std::string_view name) {
  if (name == very_large_mark) return is_very_large_;
  const Node* draft = find(name);
  if (draft != nullptr && draft->kind != Kind::flag) {
    misfit(name, "expected true or false, found " + what_is(*draft));
    draft = nullptr;
  }
  const bool set =
      draft != nullptr ? draft->value != 0 : chance() != nullptr && chance()->feature(name);
  const int64_t value = set ? 1 : 0;
  if (plan_.record) {
    record(name, {.kind = Kind::flag, .value = value, .range = Range::integers(0, 1)});
  }
  note_at_root(name, value);
  return set;
}

std::optional<int64_t> Drawer::drafted_choice(std::string_view name,
                                              std::span<const std::string_view> labels) {
  const Node* draft = find(name);
  if (draft == nullptr) return std::nullopt;
  // An edit names its choice by index, since a tree holds only the label that was drawn.
  if (draft->kind == Kind::choice && draft->text.empty()) {
    return std::clamp<int64_t>(draft->value, 0, std::ssize(labels) - 1);
  }
  const auto found = std::ranges::find(labels, draft->text);
  if (found != labels.end()) return found - labels.begin();
  if (!plan_.strict) return std::nullopt;
  const std::string usual = usual_spelling(draft->text);
  if (draft->kind != Kind::text || std::ranges::count(labels, usual, usual_spelling) != 1) {
    misfit(name, fmt::format("cannot be {}; {}", what_is(*draft),
                             suggest(draft->text, {labels.begin(), labels.end()})));
  }
  return std::ranges::find(labels, usual, usual_spelling) - labels.begin();
}

size_t Drawer::choice(std::string_view name, std::span<const std::string_view> labels) {
  if (labels.empty()) throw std::logic_error(place(name) + ": the generator offers no choice");
  std::optional<int64_t> index = drafted_choice(name, labels);
  if (!index) index = chance() != nullptr ? chance()->choice(name, std::ssize(labels)) : 0;
  if (plan_.record) {
    record(name, {.kind = Kind::choice,
                  .value = *index,
                  .range = Range::integers(0, std::ssize(labels) - 1),
                  .text = std::string(labels[*index])});
  }
  return static_cast<size_t>(*index);
}

int64_t Drawer::earlier(std::string_view name) {
  for (const Frame& frame : std::views::reverse(frames_)) {
    if (frame.recorded.is_list()) return reference(name, frame.recorded.name, frame.opened - 1);
  }
  throw std::logic_error(place(name) + ": earlier() works only inside a list");
}

int64_t Drawer::reference(std::string_view name, std::string_view list, int64_t count) {
  const Range range = Range::integers(count > 0 ? 0 : -1, std::max<int64_t>(count, 0) - 1);
  int64_t value = range.lo;
  if (const auto drafted = drafted_number(name, range)) {
    value = to_integer(*drafted);
  } else if (plan_.chance != nullptr && count > 0) {
    value = plan_.chance->reference(name, count);
  }
  if (plan_.record) {
    record(name,
           {.kind = Kind::reference, .value = value, .range = range, .text = std::string(list)});
  }
  return value;
}

std::vector<int64_t> Drawer::permutation(std::string_view name, int64_t count) {
  check_bounds(name, Range::integers(0, count));
  const Node* draft = find(name);
  std::vector<int64_t> order;
  if (draft == nullptr && plan_.chance != nullptr) {
    order = plan_.chance->permutation(name, count);
  } else {
    std::vector<bool> taken(static_cast<size_t>(count));
    for (const Node& entry : draft != nullptr ? std::span(draft->children) : std::span<Node>()) {
      const Number place = number_in(entry).value_or(int64_t{-1});
      if (!Range::integers(0, count - 1).holds(place) || taken[to_integer(place)]) continue;
      taken[to_integer(place)] = true;
      order.push_back(to_integer(place));
    }
    if (draft != nullptr &&
        (draft->kind == Kind::group || std::ssize(order) != count || draft->length() != count)) {
      misfit(name, fmt::format("expected a list with each of 0..{} once", count - 1));
    }
    for (int64_t entry = 0; entry < count; ++entry) {
      if (!taken[entry]) order.push_back(entry);
    }
  }
  if (plan_.record) {
    Node node{.kind = Kind::permutation};
    for (const int64_t entry : order)
      node.children.push_back({.kind = Kind::integer, .value = entry});
    record(name, std::move(node));
  }
  return order;
}

Fill Drawer::fill(std::string_view name, const Shape& shape, const Range& range) {
  check_bounds(name, range);
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    throw std::logic_error(place(name) + ": the generator asks for a negative size");
  }
  elements_ = saturating_add(elements_, element_count(shape));
  if (elements_ > plan_.max_elements) {
    misfit(name, fmt::format("the case's arrays hold over {} elements", plan_.max_elements));
    throw Oversized{};
  }
  const Node* draft = find(name);
  Fill fill = draft == nullptr && plan_.chance != nullptr ? plan_.chance->fill(shape, range)
                                                          : Fill{.shape = shape, .range = range};
  if (draft != nullptr && draft->fill) {
    fill = refit(*draft->fill, shape, range);
  } else if (draft != nullptr) {
    try {
      fill = fill_from_plain(*draft, shape, range);
    } catch (const CaseError& error) {
      if (plan_.strict) throw CaseError(place(name) + error.what());
    }
  }
  if (plan_.record) record(name, {.kind = Kind::array, .fill = std::make_shared<Fill>(fill)});
  return fill;
}

}  // namespace sf::engine
