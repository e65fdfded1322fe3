// The engine: a case is a tree of named draws, and this folder makes, stores and shrinks such
// trees. It does no I/O and starts no process.
//
// Start with Node below, then build.h, which has the ways to run a generator. drawer.h serves its
// draws, chance.h makes the random ones, and shrink.h and mutate.h edit the tree that it records.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fuzz/engine/fill.h"
#include "fuzz/engine/number.h"

namespace sf::engine {

/// A recorded tree uses every kind but `text`. A plain tree, which is what a file holds, knows no
/// bounds and uses only the kinds of JSON: group, list, integer, real, flag and text.
enum class Kind : uint8_t {
  group,
  list,
  axes,
  option,
  size,
  integer,
  reference,
  flag,
  choice,
  real,
  permutation,
  array,
  text
};

struct Node {
  Kind kind = Kind::group;
  std::string name;
  /// A number, a choice's index, or 1 for a set flag or a present option.
  int64_t value = 0;
  double real = 0;
  /// The bounds of the value, or of a list's length.
  Range range;
  /// A choice's label, or the name of the list that a reference points into.
  std::string text;
  /// A group's or option's draws, a list's elements (each a group), a permutation's entries.
  std::vector<Node> children;
  std::shared_ptr<const Fill> fill;

  bool is_list() const { return kind == Kind::list || kind == Kind::axes; }
  bool is_count() const { return kind == Kind::size || kind == Kind::integer; }
  int64_t length() const { return static_cast<int64_t>(children.size()); }
  const Node* child(std::string_view wanted) const;
};

/// A case's named sizes and features, in the order noted.
using Dims = std::vector<std::pair<std::string, int64_t>>;
std::optional<int64_t> find_dim(const Dims& dims, std::string_view name);

struct Case {
  Node tree;
  Dims dims;
  /// Equal for trees that differ only in how they spell the same elements and strides. Only
  /// `repair` sets it.
  uint64_t input_hash = 0;
};

/// A stored or typed case that its generator cannot have made. The message starts with the place.
class CaseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Child indices from the root down.
using Path = std::vector<size_t>;
using NodeFilter = std::function<bool(const Node&)>;

inline NodeFilter of_kind(Kind kind) {
  return [kind](const Node& node) { return node.kind == kind; };
}

/// Null if the tree has no such node.
const Node* node_at(const Node& tree, const Path& path);
Node* node_at(Node& tree, const Path& path);
/// In draw order, the root included. A permutation's entries are not draws of their own.
std::vector<Path> paths_where(const Node& tree, const NodeFilter& wanted);
void visit(const Node& tree, const std::function<void(const Node&)>& action);
void visit(Node& tree, const std::function<void(Node&)>& action);

/// The simplest value of a size, an integer, a reference or a choice, or length of a list.
int64_t simplest_value(Kind kind, const Range& range);
/// Whether the node and all below it are at their simplest.
bool is_simplest(const Node& node);

/// Covers every value, and no bound.
uint64_t hash_of(const Node& tree);
uint64_t hash_of_fill(const Fill& fill);

}  // namespace sf::engine
