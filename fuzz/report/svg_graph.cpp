// Nodes and edges, from the top down.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/report/svg.h"
#include "fuzz/report/svg_layers.h"

namespace sf::report::html {
namespace {

constexpr size_t max_nodes = 80;
constexpr size_t max_edges = 200;
constexpr int64_t max_letters = 24;
constexpr double node_height = 24;
constexpr double loop_width = 20;
constexpr double margin = 3;

double width_of(const Picture::Node& node) {
  return std::max(node_height + 4, Label(node.label, max_letters).width + 14);
}

/// What its cross and its label take, to the right of the line.
double reach_of(const Picture::Edge& edge) {
  if (edge.label.empty()) return edge.cut ? 6 : 0;
  return Label(edge.label, max_letters).width + 10;
}

double y_of(const Spot& spot, double pitch) {
  return margin + (node_height / 2) + (pitch * static_cast<double>(spot.layer));
}

/// With the label, and the cross of a cut edge, at (x, y).
std::string edge_shapes(const Picture::Edge& edge, const std::string& line, double x, double y) {
  const std::string cross =
      fmt::format(R"(<path class="cross" d="M{:.1f} {:.1f}l10 10m0 -10l-10 10"/>)", x - 5, y - 5);
  return fmt::format(R"(<g class="edge{}">{}{}{}</g>)", edge.cut ? " cut" : "", line,
                     edge.cut ? cross : "", Label(edge.label, max_letters).at(x + 10, y, "start"));
}

std::string route_shapes(const Picture::Edge& edge, const std::vector<Spot>& route, double pitch) {
  const double down = route.front().layer < route.back().layer ? 1 : -1;
  double x = route.front().x;
  double y = y_of(route.front(), pitch) + (down * node_height / 2);
  std::string path = fmt::format("M{:.1f} {:.1f}", x, y);
  for (size_t index = 1; index < route.size(); ++index) {
    const bool is_last = index + 1 == route.size();
    const double next = y_of(route[index], pitch) - (is_last ? down * ((node_height / 2) + 5) : 0);
    path += fmt::format("C{0:.1f} {1:.1f} {2:.1f} {1:.1f} {2:.1f} {3:.1f}", x, (y + next) / 2,
                        route[index].x, next);
    x = route[index].x;
    y = next;
  }
  const std::string line = fmt::format(
      R"(<path class="line" d="{}"/><path class="head" d="M{:.1f} {:.1f}h7l-3.5 {}z"/>)", path,
      x - 3.5, y, down * 5);
  const Spot& beside_label = route[route.size() - 2];
  return edge_shapes(edge, line, beside_label.x, y_of(beside_label, pitch));
}

/// From a node to itself, on its right side at (x, y).
std::string loop_shapes(const Picture::Edge& edge, double x, double y) {
  const std::string line =
      fmt::format(R"(<path class="line" d="M{0:.1f} {1:.1f}c24 -12 24 24 5 12"/>)"
                  R"(<path class="head" d="M{0:.1f} {2:.1f}l7 -2l-3 7z"/>)",
                  x, y - 6, y + 4);
  return edge_shapes(edge, line, x + loop_width, y);
}

std::string graph_svg(std::span<const Picture::Node> nodes,
                      const std::vector<Picture::Edge>& edges) {
  std::vector<double> widths(nodes.size());
  std::ranges::transform(nodes, widths.begin(), width_of);
  std::vector<Link> links;
  double pitch = 24;
  for (const Picture::Edge& edge : edges) {
    if (reach_of(edge) > 0) pitch = 34;
    if (edge.from == edge.to) {
      widths[edge.to] =
          std::max(widths[edge.to], width_of(nodes[edge.to]) + (2 * (loop_width + reach_of(edge))));
    } else {
      links.push_back({edge.from, edge.to, 2 * reach_of(edge)});
    }
  }
  const Layers layers = lay_out(widths, links);

  std::string shapes;
  auto route = layers.routes.begin();
  for (const Picture::Edge& edge : edges) {
    const Spot& end = layers.nodes[edge.to];
    shapes += edge.from == edge.to
                  ? loop_shapes(edge, end.x + (width_of(nodes[edge.to]) / 2), y_of(end, pitch))
                  : route_shapes(edge, *route++, pitch);
  }
  auto spot = layers.nodes.begin();
  for (const Picture::Node& node : nodes) {
    shapes += box(node.marked ? "node marked" : "node", spot->x - (width_of(node) / 2),
                  y_of(*spot, pitch) - (node_height / 2), width_of(node), node_height, 8,
                  Label(node.label, max_letters));
    ++spot;
  }
  const double height = y_of({.layer = layers.last_layer}, pitch) + (node_height / 2) + margin;
  return svg_of(layers.width, height, "graph", shapes);
}

}  // namespace

Drawing draw_graph(const Picture& picture) {
  if (picture.nodes.empty()) return {};
  const std::span<const Picture::Node> nodes = at_most(picture.nodes, max_nodes);
  const auto is_shown = [&](int64_t node) { return node >= 0 && node < std::ssize(nodes); };
  std::vector<Picture::Edge> edges;
  for (const Picture::Edge& edge : picture.edges) {
    if (edges.size() < max_edges && is_shown(edge.from) && is_shown(edge.to)) edges.push_back(edge);
  }
  return {graph_svg(nodes, edges),
          {more(picture.nodes.size() - nodes.size(), "nodes"),
           more(picture.edges.size() - edges.size(), "edges")}};
}

}  // namespace sf::report::html
