// The drawer's scopes: groups, options and lists. drawer_values.cpp has the draws within them.
#include "fuzz/engine/drawer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/engine/large/large.h"
#include "fuzz/engine/plain.h"
#include "fuzz/engine/text.h"

namespace sf::engine {

Drawer::Drawer(const DrawPlan& plan) : plan_(plan) {
  frames_.reserve(4);
  push(Kind::group, "", plan.draft);
  // A mutant keeps to ordinary sizes.
  is_very_large_ = plan.draft != nullptr && plan.chance == nullptr && is_very_large(*plan.draft);
  if (!is_very_large_) return;
  record(very_large_mark, {.kind = Kind::flag, .value = 1, .range = Range::integers(0, 1)});
  if (plan_.max_elements == max_case_elements) plan_.max_elements = very_large_max_elements;
}

void Drawer::reach_bounds() {
  // A mutant keeps to its parent's sizes.
  if (plan_.chance == nullptr || plan_.draft != nullptr) return;
  plan_.max_elements = std::max(plan_.max_elements, plan_.chance->reach_bounds());
}

void Drawer::favour_long_list() {
  if (plan_.chance == nullptr || plan_.draft != nullptr) return;
  plan_.chance->favour_long_list();
  plan_.max_elements = std::max(plan_.max_elements, plan_.chance->max_elements());
}

const Node* Drawer::find(std::string_view name) {
  Frame& frame = frames_.back();
  if (frame.draft == nullptr) return nullptr;
  const bool has_names = frame.draft->kind == Kind::group || frame.draft->kind == Kind::option;
  if (const Node* named = has_names ? frame.draft->child(name) : nullptr) return named;
  if (!name.empty() || (has_names && frame.draft->children.empty())) return nullptr;
  frame.bare = true;
  return frame.draft;
}

Chance* Drawer::chance() const {
  return plan_.chance != nullptr && !plan_.chance->too_deep(frames_.size()) ? plan_.chance
                                                                            : nullptr;
}

void Drawer::push(Kind kind, std::string_view name, const Node* draft) {
  constexpr size_t max_nesting = 200;
  if (frames_.size() > max_nesting) {
    throw std::logic_error(fmt::format(
        "draws nest over {} deep; is the first alternative of a recursive choice a leaf?",
        max_nesting));
  }
  Frame& frame = frames_.emplace_back();
  frame.recorded.kind = kind;
  frame.recorded.name = name;
  frame.draft = draft;
  if (plan_.chance != nullptr) frame.volume_before = plan_.chance->volume();
}

void Drawer::open_group(std::string_view name) { push(Kind::group, name, find(name)); }

bool Drawer::open_option(std::string_view name) {
  const Node* draft = find(name);
  bool present = draft != nullptr;
  if (draft == nullptr) {
    present = chance() != nullptr && chance()->feature(name);
  } else if (draft->kind == Kind::flag || draft->kind == Kind::option) {
    present = draft->value != 0;
    if (!present || draft->kind == Kind::flag) draft = nullptr;
  }
  push(Kind::option, name, draft);
  frames_.back().recorded.value = present ? 1 : 0;
  frames_.back().recorded.range = Range::integers(0, 1);
  return present;
}

int64_t Drawer::open_list(Kind kind, std::string_view name, int64_t lo, int64_t hi) {
  const Range range = Range::integers(std::max<int64_t>(lo, 0), hi);
  check_bounds(name, range);
  const Node* draft = find(name);
  if (draft != nullptr && !draft->is_list()) {
    misfit(name, "expected a list, found " + what_is(*draft));
    draft = nullptr;
  }
  int64_t length = simplest_value(kind, range);
  if (draft != nullptr) {
    length = std::clamp(draft->length(), range.lo, range.hi);
    if (length != draft->length()) {
      misfit(name, fmt::format("has {} elements, but must have {}", draft->length(),
                               range.lo == hi ? std::to_string(hi) : to_string(range)));
    }
  } else if (chance() != nullptr) {
    length = kind == Kind::axes ? chance()->rank(range) : chance()->length(range);
  }
  note_at_root(name, length);
  push(kind, name, draft);
  frames_.back().recorded.range = range;
  frames_.back().length = length;
  return length;
}

void Drawer::open_element() {
  Frame& list = frames_.back();
  const int64_t position = list.opened++;
  // The elements of a list share the budget, where the axes of an array multiply.
  if (plan_.chance != nullptr && list.recorded.kind == Kind::list) {
    plan_.chance->set_volume(saturating_multiply(list.volume_before, list.length));
  }
  const bool drafted = list.draft != nullptr && position < list.draft->length();
  push(Kind::group, "", drafted ? &list.draft->children[position] : nullptr);
}

void Drawer::close() {
  if (plan_.strict) check_all_read(frames_.back());
  Frame& frame = frames_.back();
  Frame& parent = frames_[frames_.size() - 2];
  if (plan_.chance != nullptr) {
    if (frame.recorded.kind == Kind::list) {
      plan_.chance->set_volume(std::max(frame.volume_before, frame.element_volumes));
    } else if (parent.recorded.kind == Kind::list) {
      parent.element_volumes =
          saturating_add(parent.element_volumes, plan_.chance->volume() / parent.length);
    }
  }
  if (!plan_.record) return frames_.pop_back();
  Node node = std::move(frame.recorded);
  frames_.pop_back();
  if (parent.recorded.is_list()) {
    parent.recorded.children.push_back(std::move(node));
  } else {
    const std::string name = node.name;
    record(name, std::move(node));
  }
}

void Drawer::record(std::string_view name, Node node) {
  Node& group = frames_.back().recorded;
  if (group.child(name) != nullptr) {
    throw std::logic_error(place(name) + ": the generator draws this name twice");
  }
  node.name = name;
  if (plan_.hashes_input) input_hash_.add_draw(node);
  // Most groups hold a few draws, and a node is costly to move.
  if (group.children.empty()) group.children.reserve(4);
  group.children.push_back(std::move(node));
}

void Drawer::note(std::string_view name, int64_t value) {
  if (!plan_.record) return;
  const auto noted = std::ranges::find(dims_, name, &Dims::value_type::first);
  if (noted == dims_.end()) {
    dims_.emplace_back(name, value);
  } else {
    noted->second = value;
  }
}

void Drawer::note_at_root(std::string_view name, int64_t value) {
  if (frames_.size() == 1 && !name.empty()) note(name, value);
}

Case Drawer::finish() {
  if (plan_.strict) check_all_read(frames_.back());
  const uint64_t input_hash = plan_.hashes_input ? input_hash_.finish(dims_) : 0;
  return {.tree = std::move(frames_.back().recorded),
          .dims = std::move(dims_),
          .input_hash = input_hash};
}

void Drawer::check_all_read(const Frame& frame) const {
  if (frame.draft == nullptr || frame.bare || frame.recorded.is_list()) return;
  if (frame.draft->kind != Kind::group && frame.draft->kind != Kind::option) {
    misfit("", "expected an object, found " + what_is(*frame.draft));
  }
  for (const Node& drafted : frame.draft->children) {
    if (frame.recorded.child(drafted.name) != nullptr) continue;
    std::vector<std::string> names;
    names.reserve(frame.recorded.children.size());
    for (const Node& drawn : frame.recorded.children) names.push_back(drawn.name);
    misfit(drafted.name, "no such draw; " + suggest(drafted.name, names));
  }
}

void Drawer::check_bounds(std::string_view name, const Range& range) const {
  const bool valid = range.is_real
                         ? range.real_lo <= range.real_hi && std::isfinite(range.real_lo) &&
                               std::isfinite(range.real_hi)
                         : range.lo <= range.hi;
  if (!valid) {
    throw std::logic_error(
        fmt::format("{}: the generator cannot draw from {}", place(name), to_string(range)));
  }
}

void Drawer::misfit(std::string_view name, const std::string& cause) const {
  if (plan_.strict) throw CaseError(place(name) + ": " + cause);
}

std::string Drawer::place(std::string_view name) const {
  std::string place = "case";
  for (size_t depth = 1; depth < frames_.size(); ++depth) {
    const Frame& parent = frames_[depth - 1];
    if (parent.recorded.is_list()) {
      place += fmt::format("[{}]", parent.opened - 1);
    } else if (!frames_[depth].recorded.name.empty()) {
      place += "." + frames_[depth].recorded.name;
    }
  }
  return name.empty() ? place : fmt::format("{}.{}", place, name);
}

}  // namespace sf::engine
