// Programs to test an optimizer on, valid and invalid.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <shapefuzz/property.h>

#include "properties/optimizer/program.h"

namespace sf::optimization {

/// What a program has beside options, groups and events. One each keeps a case quick, and a fault
/// in one property.
enum class Focus : uint8_t { graph, layout, resume };

Program draw_program(Source& src, const Supports& supports, Focus focus);
void describe(const Program& program, Description& description);

struct InvalidProgram {
  Program program;
  Flaw flaw = Flaw::bad_option;
  /// The flaw in words.
  std::string what;
};

InvalidProgram draw_invalid_program(Source& src, const Supports& supports);
void describe(const InvalidProgram& invalid, Description& description);
std::string_view name_of(Flaw flaw);

/// Draws a loss: its graph, and the data of each pass. Refers to the list called "parameters".
class GraphDrawer {
 public:
  explicit GraphDrawer(const std::vector<Parameter>& parameters);

  void draw_nodes(Source& src);
  /// Whatever no node reads enters the loss, but for the parameters that are `unused`.
  const Graph& finish(const std::vector<bool>& unused);
  /// After `finish`. The simplest weights are ones.
  std::vector<Array> draw_weights(Source& src) const;

 private:
  Node draw_node(Source& src);
  int64_t draw_operand(Source& src, std::string_view name) const;

  int64_t parameter_count_;
  /// Of every operand so far.
  std::vector<Shape> shapes_;
  Graph graph_;
};

/// Each draw leaves the options that it starts from valid.
class OptionDrawer {
 public:
  OptionDrawer(Algorithm algorithm, const Supports& supports);

  /// The options that the target lets vary.
  const std::vector<Option>& options() const { return options_; }

  Options defaults(Source& src) const;
  Settings group_settings(Source& src, const Options& defaults) const;

  // Changes in the middle of a run. Each is empty if the target has no such option.
  /// A new learning rate.
  Settings schedule(Source& src, const Options& current) const;
  /// An option that needs state of its own, switched on or off.
  Settings toggle(Source& src, const Options& current) const;
  /// Any one option, and those that must follow it.
  Settings change(Source& src, const Options& current) const;

 private:
  Settings any_of(Source& src, const std::vector<Option>& options, const Options& base) const;
  Settings made_valid(Settings settings, const Options& base) const;

  Algorithm algorithm_;
  std::optional<Options> given_;
  std::vector<Option> options_;
  std::vector<Option> group_options_;
};

/// The dims of a program, for `when` and `--stats`. docs/optimizer.md lists them.
void note_features(Source& src, const Program& program);

/// Whether its value, gradient or state skips memory between elements.
bool has_gaps(const Parameter& parameter);

}  // namespace sf::optimization
