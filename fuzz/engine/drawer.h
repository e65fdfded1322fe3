// Serves a generator's draws from a draft tree, by chance or at their simplest, and records them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/engine/chance.h"
#include "fuzz/engine/input_hash.h"
#include "fuzz/engine/node.h"

namespace sf::engine {

/// Thrown to abandon a case. Not a std::exception, so that a target's own handlers let it through.
struct Discard {};
/// The arrays hold more elements than the plan allows.
struct Oversized {};

/// The most array elements that one case may hold, unless it is marked as very large.
inline constexpr int64_t max_case_elements = int64_t{1} << 28;

struct DrawPlan {
  /// Draws are looked up here first.
  const Node* draft = nullptr;
  /// Serves what the draft lacks. Without it, such a draw takes its simplest value.
  Chance* chance = nullptr;
  /// Whether a draft that does not fit is an error. Otherwise it is repaired.
  bool strict = false;
  /// A search needs no tree until a case fails. Strict plans must record.
  bool record = true;
  /// Whether to compute Case::input_hash, which reads the elements of arrays.
  bool hashes_input = false;
  int64_t max_elements = max_case_elements;
};

class Drawer {
 public:
  explicit Drawer(const DrawPlan& plan);

  void reach_bounds();
  void favour_long_list();

  /// A size or an integer.
  int64_t count(Kind kind, std::string_view name, int64_t lo, int64_t hi,
                const std::function<bool(int64_t)>& allowed = {});
  double real(std::string_view name, double lo, double hi);
  bool flag(std::string_view name);
  size_t choice(std::string_view name, std::span<const std::string_view> labels);
  int64_t earlier(std::string_view name);
  int64_t reference(std::string_view name, std::string_view list, int64_t count);
  std::vector<int64_t> permutation(std::string_view name, int64_t count);
  Fill fill(std::string_view name, const Shape& shape, const Range& range);

  void open_group(std::string_view name);
  bool open_option(std::string_view name);
  int64_t open_list(Kind kind, std::string_view name, int64_t lo, int64_t hi);
  void open_element();
  void close();

  void note(std::string_view name, int64_t value);

  /// Null unless the plan asks for it.
  InputHash* input_hash() { return plan_.hashes_input ? &input_hash_ : nullptr; }

  /// Ends the case. The tree is empty unless the plan records.
  Case finish();

 private:
  struct Frame {
    Node recorded;
    const Node* draft = nullptr;
    /// Whether the draft was itself the value of a draw with the empty name.
    bool bare = false;
    /// For a list: its length, and how many elements have been opened.
    int64_t length = 0;
    int64_t opened = 0;
    int64_t volume_before = 1;
    int64_t element_volumes = 0;
  };

  const Node* find(std::string_view name);
  /// Null where a missing draw takes its simplest value.
  Chance* chance() const;
  std::optional<Number> drafted_number(std::string_view name, const Range& range);
  std::optional<int64_t> drafted_choice(std::string_view name,
                                        std::span<const std::string_view> labels);
  void push(Kind kind, std::string_view name, const Node* draft);
  void record(std::string_view name, Node node);
  void note_at_root(std::string_view name, int64_t value);
  void check_all_read(const Frame& frame) const;
  void check_bounds(std::string_view name, const Range& range) const;

  /// Throws if the plan is strict.
  void misfit(std::string_view name, const std::string& cause) const;
  std::string place(std::string_view name) const;

  DrawPlan plan_;
  std::vector<Frame> frames_;
  Dims dims_;
  InputHash input_hash_;
  int64_t elements_ = 0;
  bool is_very_large_ = false;
};

}  // namespace sf::engine
