// Draws of a loss: its graph, and the data of each pass through it.
#pragma once

#include <string_view>
#include <vector>

#include <shapefuzz/source.h>

#include "properties/optimizer/program.h"

namespace sf::optimization {

/// Refers to the list called "parameters".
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

}  // namespace sf::optimization
