#include "fuzz/explain/dim_setter.h"

#include <algorithm>
#include <span>
#include <unordered_set>

namespace sf::explain {
namespace {

using engine::Case;
using engine::Kind;
using engine::Node;
using Role = DimSetter::Dim::Role;

/// Each element costs a draw of its own.
constexpr int64_t longest_list = 300;

/// Those outside every list, or else those within one.
std::vector<engine::Path> draws_named(const Node& tree, const std::string& name, bool in_lists) {
  std::vector<engine::Path> paths = paths_where(tree, [&](const Node& node) {
    return node.name == name && (is_amount(node) || node.kind == Kind::flag);
  });
  std::erase_if(paths, [&](engine::Path path) {
    bool is_in_list = false;
    for (; !path.empty() && !is_in_list; is_in_list = node_at(tree, path)->is_list())
      path.pop_back();
    return is_in_list != in_lists;
  });
  return paths;
}

const Node* lengths_named(const Node& tree, const std::string& name) {
  const Node* node = tree.child(name);
  return node != nullptr && node->fill && !node->fill->range.is_real ? node : nullptr;
}

std::optional<engine::Range> range_in(const Node& tree, const DimSetter::Dim& dim) {
  const Node* lengths = dim.role == Role::draw ? nullptr : lengths_named(tree, dim.draw);
  if (lengths != nullptr) return lengths->fill->range;
  const std::vector<engine::Path> paths = draws_named(tree, dim.draw, dim.role != Role::draw);
  return paths.empty() ? std::nullopt : std::optional(range_of(*node_at(tree, paths[0])));
}

/// Changes as few as it can, so that their least or their greatest is `wanted`.
void set_extreme(std::vector<int64_t>& values, Role role, int64_t wanted) {
  if (values.empty()) return;
  const bool is_least = role == Role::least;
  for (int64_t& value : values)
    value = is_least ? std::max(value, wanted) : std::min(value, wanted);
  // Among equals they take different places, so that both can be set.
  const auto [first_least, last_greatest] = std::ranges::minmax_element(values);
  *(is_least ? first_least : last_greatest) = wanted;
}

void set_in_lists(Node& tree, const DimSetter::Dim& dim, int64_t wanted) {
  const std::vector<engine::Path> paths = draws_named(tree, dim.draw, true);
  std::vector<int64_t> values;
  values.reserve(paths.size());
  for (const engine::Path& path : paths) values.push_back(node_at(tree, path)->value);
  set_extreme(values, dim.role, wanted);
  for (size_t index = 0; index < paths.size(); ++index)
    node_at(tree, paths[index])->value = values[index];
}

void set_in_array(Node& tree, const DimSetter::Dim& dim, int64_t wanted) {
  edit_fill(*std::ranges::find(tree.children, dim.draw, &Node::name), [&](engine::Fill& fill) {
    std::vector<int64_t> values = integer_values(fill);
    set_extreme(values, dim.role, wanted);
    fill = {.shape = fill.shape, .range = fill.range};
    for (const int64_t value : values) fill.set.push_back({std::ssize(fill.set), value});
  });
}

}  // namespace

engine::Range range_of(const Node& node) {
  engine::Range range = node.range;
  if (node.is_list()) range.hi = std::min(range.hi, std::max(longest_list, node.length()));
  return range;
}

void DimSetter::Dim::set(Point& point, int64_t value) const {
  point[position] = value;
  for (const size_t alias : aliases) point[alias] = value;
}

bool DimSetter::Dim::is_among(const std::vector<size_t>& dims) const {
  return std::ranges::count(dims, position) > 0 ||
         std::ranges::find_first_of(dims, aliases) != dims.end();
}

DimSetter::DimSetter(const Trials& trials, Executor& executor)
    : trials_(trials), executor_(executor) {
  const Names& names = trials.evidence().names;
  const Node& tree = trials.minimum().item.tree;
  std::vector<size_t> others;
  for (size_t position = 0; position < names.size(); ++position) {
    const std::string& name = names[position];
    Dim dim{.position = position, .draw = name};
    if (!range_in(tree, dim) && (name.starts_with("min_") || name.starts_with("max_"))) {
      dim.draw = name.substr(4);
      dim.role = name.starts_with("min_") ? Role::least : Role::greatest;
    }
    const std::optional<engine::Range> range = range_in(tree, dim);
    if (!range) {
      others.push_back(position);
      continue;
    }
    dim.range = *range;
    dim.is_size = dim.role == Role::greatest;
    if (dim.role == Role::draw) {
      const Node& node = *node_at(tree, draws_named(tree, name, false)[0]);
      dim.is_size = node.kind == Kind::size || node.is_list();
    }
    dims_.push_back(std::move(dim));
  }
  for (Dim& dim : dims_) dim.aliases = others;
  observe(trials.minimum().item);
  constexpr int samples = 24;
  for (int index = 0; index < samples && !trials.must_stop(); ++index) {
    if (const std::optional<Case> item = executor.generate(0, index)) observe(*item);
  }
}

void DimSetter::observe(const Case& item) {
  const std::optional<Point> point = trials_.point_of(item);
  if (!point) return;
  for (Dim& dim : dims_) {
    std::erase_if(dim.aliases,
                  [&](size_t alias) { return (*point)[alias] != (*point)[dim.position]; });
    const engine::Range range = range_in(item.tree, dim).value_or(dim.range);
    dim.range.lo = std::min(dim.range.lo, range.lo);
    dim.range.hi = std::max(dim.range.hi, range.hi);
  }
}

std::optional<Case> DimSetter::build(Node tree, const Point& from, const Point& wanted,
                                     int64_t max_elements) {
  max_elements = std::min(max_elements, trials_.most_elements());
  for (const Dim& dim : dims_) {
    if (dim.role != Role::draw || wanted[dim.position] == from[dim.position]) continue;
    const std::vector<engine::Path> paths = draws_named(tree, dim.draw, false);
    if (!paths.empty()) set_amount(*node_at(tree, paths[0]), wanted[dim.position]);
  }
  bool has_its_shapes = false;
  for (const Dim& dim : dims_) {
    if (dim.role == Role::draw || wanted == from) continue;
    if (lengths_named(tree, dim.draw) == nullptr) {
      set_in_lists(tree, dim, wanted[dim.position]);
      continue;
    }
    if (!std::exchange(has_its_shapes, true)) {
      std::optional<Case> resized = executor_.rebuild(tree, max_elements);
      if (!resized || lengths_named(resized->tree, dim.draw) == nullptr) return std::nullopt;
      tree = std::move(resized->tree);
    }
    set_in_array(tree, dim, wanted[dim.position]);
  }
  std::optional<Case> item = executor_.rebuild(tree, max_elements);
  if (item) observe(*item);
  return item;
}

std::vector<Node> grown_together(const Node& tree) {
  // The sides of common images and patches. The last stands for the top of a stated range.
  constexpr auto sides = std::to_array<int64_t>(
      {2, 3, 4, 8, 16, 28, 32, 48, 64, 96, 128, 224, 256, 299, 384, 512, 1024, INT64_MAX});
  // A long list has a size in each element.
  constexpr size_t most_sizes_in_runs = 8;
  const std::vector<engine::Path> sizes = paths_where(tree, of_kind(engine::Kind::size));
  std::vector<std::span<const engine::Path>> groups;
  for (const size_t length : {2, 3}) {
    for (size_t first = 0; first + length <= std::min(sizes.size(), most_sizes_in_runs); ++first) {
      groups.push_back(std::span(sizes).subspan(first, length));
    }
  }
  groups.emplace_back(sizes);

  std::vector<Node> drafts;
  std::unordered_set<uint64_t> seen = {hash_of(tree)};
  for (const int64_t side : sides) {
    for (const std::span<const engine::Path> group : groups) {
      Node draft = tree;
      for (const engine::Path& path : group) {
        Node& size = *node_at(draft, path);
        size.value = std::clamp(side, size.range.lo, size.range.hi);
      }
      if (seen.insert(hash_of(draft)).second) drafts.push_back(std::move(draft));
    }
  }
  return drafts;
}

}  // namespace sf::explain
