#include "fuzz/engine/shrink/search.h"

#include <algorithm>

namespace sf::engine {

Search::Search(ShrinkState& state, Oracle& oracle) : state_(state), oracle_(oracle) {
  if (!state_.inputs.empty()) return;
  // A case that a search found has no hash of its input yet.
  const std::optional<Case> start = oracle_.rebuild(tree(), state_.max_elements);
  state_.inputs.emplace(start ? start->input_hash : 0, true);
}

const Node& Search::at(const Path& path) const {
  static const Node missing;
  const Node* node = node_at(tree(), path);
  return node != nullptr ? *node : missing;
}

Node Search::draft_of(const Edit& edit) const {
  if (oracle_.should_stop()) throw Stopped{};
  Node draft = tree();
  edit(draft);
  return draft;
}

std::optional<Case> Search::smaller_case(const Node& draft, uint64_t draft_hash) {
  if (state_.not_smaller.contains(draft_hash)) return std::nullopt;
  std::optional<Case> made = oracle_.rebuild(draft, state_.max_elements);
  if (made && complexity(made->tree) < state_.best_complexity) return made;
  state_.not_smaller.insert(draft_hash);
  return std::nullopt;
}

bool Search::is_smaller(const Edit& edit) {
  const Node draft = draft_of(edit);
  const uint64_t draft_hash = hash_of(draft);
  return draft_hash == just_passed_ || smaller_case(draft, draft_hash).has_value();
}

bool Search::attempt(const Edit& edit, bool needs_contents) {
  const Node draft = draft_of(edit);
  const uint64_t draft_hash = hash_of(draft);
  if (state_.passing.contains(draft_hash)) return false;
  std::optional<Case> candidate = smaller_case(draft, draft_hash);
  if (!candidate || (needs_contents && paths_where(candidate->tree, has_contents).empty()))
    return false;
  if (!state_.inputs.contains(candidate->input_hash))
    state_.inputs.emplace(candidate->input_hash, oracle_.fails(*candidate));
  if (!state_.inputs.at(candidate->input_hash)) {
    state_.passing.insert(draft_hash);
    just_passed_ = draft_hash;
    return false;
  }
  state_.best = *std::move(candidate);
  state_.best_complexity = complexity(tree());
  state_.improved_this_round = true;
  ++improvements_;
  just_passed_.reset();
  oracle_.on_smaller(state_.best);
  return true;
}

bool Search::fails_too(const Edit& edit) {
  const Node draft = draft_of(edit);
  const uint64_t draft_hash = hash_of(draft);
  if (const auto known = state_.others.find(draft_hash); known != state_.others.end())
    return known->second;
  bool& fails = state_.others[draft_hash];
  const std::optional<Case> other = oracle_.rebuild(draft, state_.max_elements);
  if (!other) return false;
  if (const auto known = state_.inputs.find(other->input_hash); known != state_.inputs.end())
    return fails = known->second;
  const std::optional<bool> answer = oracle_.fails_too(*other);
  if (answer) state_.inputs.emplace(other->input_hash, *answer);
  return fails = answer.value_or(false);
}

bool Search::attempt_at(const Path& path, const Edit& edit) {
  return node_at(tree(), path) != nullptr &&
         attempt([&](Node& draft) { edit(*node_at(draft, path)); });
}

bool Search::attempt_value(const Path& path, int64_t value) {
  return attempt_at(path, [&](Node& node) { set_value(node, value); });
}

std::optional<Node> Search::preview(const Edit& edit) {
  std::optional<Case> made = oracle_.rebuild(draft_of(edit), state_.max_elements);
  return made ? std::optional(std::move(made->tree)) : std::nullopt;
}

void Search::for_each(const NodeFilter& wanted, const std::function<void(const Path&)>& action) {
  std::vector<Path> found = paths(wanted);
  for (size_t next = 0; next < found.size();) {
    const Path path = found[next++];
    const int64_t before = improvements_;
    action(path);
    if (improvements_ == before) continue;
    found = paths(wanted);
    next = static_cast<size_t>(std::ranges::upper_bound(found, path) - found.begin());
  }
}

void set_value_at(Node& tree, const Path& path, int64_t value) {
  if (Node* node = node_at(tree, path)) set_value(*node, value);
}

Edit edit_at(const Path& path, const Edit& edit) {
  return [=](Node& tree) {
    if (Node* node = node_at(tree, path)) edit(*node);
  };
}

Edit with_value(const Path& path, int64_t value) {
  return [=](Node& tree) { set_value_at(tree, path, value); };
}

Edit both(const Edit& first, const Edit& second) {
  return [=](Node& tree) {
    first(tree);
    second(tree);
  };
}

}  // namespace sf::engine
