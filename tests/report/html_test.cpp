#include "fuzz/report/html.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "fuzz/corpus/escape.h"
#include "fuzz/report/svg_layers.h"
#include "fuzz/report/svg_plot.h"
#include "tests/report/sample_digest.h"

namespace sf::report::html {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

int64_t occurrences(std::string_view text, std::string_view part) {
  int64_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The page without its style sheet.
std::string body_of(const Digest& digest) {
  const std::string page = html_page(digest);
  return page.substr(page.find("<body>"));
}

std::string picture_markup(const Picture& picture) {
  return body_of({.entries = {{.picture = picture}}});
}

std::string plot_markup(const Plot& plot) { return body_of({.coverage = {plot}}); }

std::vector<std::string> names_of(const Axis& axis) {
  std::vector<std::string> names;
  names.reserve(axis.ticks.size());
  for (const Axis::Tick& tick : axis.ticks) names.push_back(tick.name);
  return names;
}

TEST(Page, OfAQuietNightIsItsVerdict) {
  EXPECT_THAT(html_page({.title = "Night 1", .verdict = "Nothing new"}),
              AllOf(HasSubstr("<h1>Nothing new</h1>"), HasSubstr("default-src 'none'"),
                    Not(HasSubstr("<section"))));
}

TEST(Page, TakesItsColourFromTheMostUrgentEntry) {
  const auto page = [](Section section) { return html_page({.entries = {{section}}}); };
  EXPECT_THAT(page(Section::regression), HasSubstr(R"(id="verdict" class="bad")"));
  EXPECT_THAT(page(Section::unfinished), HasSubstr(R"(id="verdict" class="warn")"));
  EXPECT_THAT(page(Section::known), HasSubstr(R"(id="verdict" class="good")"));
}

TEST(Page, HoldsNoMarkupOrRawBytesOfItsText) {
  const std::string page = html_page(test::sample_digest(test::hostile_text));
  EXPECT_THAT(page, Not(ContainsRegex("<u |<script|<img|&lt;|\"'>")));
  EXPECT_EQ(runner::printable(page), page);
}

TEST(Page, ReadsNoTagInItsText) {
  EXPECT_THAT(html_page(test::sample_digest("{{&title}}")), HasSubstr("<h3>{{&#38;title}}</h3>"));
  EXPECT_THAT(html_page(test::sample_digest("text")), Not(ContainsRegex("[{]{2}|[}]{2}")));
}

TEST(Page, CutsLabelsBetweenLetters) {
  std::string accents;
  for (int count = 0; count < 40; ++count) accents += "é";
  const std::string page = html_page(test::sample_digest(accents));
  EXPECT_THAT(page, HasSubstr("é…<title>" + accents));
  EXPECT_EQ(runner::printable(page), page);
}

TEST(Grid, SaysWhatItLeavesOut) {
  const Picture::Row row{.cells = std::vector<Picture::Cell>(100)};
  const std::string markup =
      picture_markup({.grids = {{.rows = std::vector<Picture::Row>(50, row)}}});
  EXPECT_EQ(occurrences(markup, "<rect"), 16 * 32);
  EXPECT_THAT(markup, AllOf(HasSubstr(">68 more<"), HasSubstr("34 more rows")));
}

TEST(Graph, DrawsCyclesAndCountsWhatItLeavesOut) {
  const std::string markup =
      picture_markup({.nodes = std::vector<Picture::Node>(100),
                      .edges = {{0, 1}, {1, 2}, {2, 0, "", true}, {3, 3}, {-1, 0}, {0, 1000}}});
  EXPECT_EQ(occurrences(markup, "class=\"edge"), 4);
  EXPECT_EQ(occurrences(markup, "class=\"cross"), 1);
  EXPECT_THAT(markup, AllOf(HasSubstr("20 more nodes"), HasSubstr("2 more edges")));
}

TEST(Layers, CentreAParentOverItsChildren) {
  const Layers layers = lay_out({20, 20, 20}, {{2, 0}, {2, 1}});
  EXPECT_EQ(layers.nodes[2].layer, 0);
  EXPECT_DOUBLE_EQ(layers.nodes[2].x, (layers.nodes[0].x + layers.nodes[1].x) / 2);
}

constexpr double node_width = 30;

void expect_nodes_apart(const Layers& layers) {
  for (const Spot& node : layers.nodes) {
    EXPECT_GE(node.x, node_width / 2);
    EXPECT_LE(node.x, layers.width - (node_width / 2));
    const auto overlaps = [&](const Spot& other) {
      return other.layer == node.layer && std::abs(other.x - node.x) < node_width;
    };
    EXPECT_EQ(std::ranges::count_if(layers.nodes, overlaps), 1);
  }
}

TEST(Layers, KeepTheNodesOfAnyGraphApart) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (int64_t count = 2; count < 40; ++count) {
    std::vector<Link> links(2 * count);
    for (Link& link : links) {
      link.from = random() % count;
      link.to = (link.from + 1 + (random() % (count - 1))) % count;
    }
    expect_nodes_apart(lay_out(std::vector(count, node_width), links));
  }
}

TEST(Layers, NeverCrossTheEdgesOfAForest) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (int64_t count = 3; count < 60; ++count) {
    std::vector<Link> links;
    for (int64_t node = 2; node < count; ++node) {
      links.push_back({static_cast<int64_t>(random() % node), node});
    }
    const Layers layers = lay_out(std::vector(count, node_width), links);
    expect_nodes_apart(layers);
    for (const std::vector<Spot>& one : layers.routes) {
      for (const std::vector<Spot>& other : layers.routes) {
        if (one[0].layer != other[0].layer) continue;
        EXPECT_GE((one[0].x - other[0].x) * (one[2].x - other[2].x), 0);
      }
    }
  }
}

TEST(Axis, HasRoundTicks) {
  EXPECT_THAT(names_of(value_axis(0, 37000)), ElementsAre("0", "10k", "20k", "30k", "40k"));
  EXPECT_THAT(names_of(value_axis(0.8, 1.55)), ElementsAre("0.8", "1", "1.2", "1.4", "1.6"));
  EXPECT_THAT(names_of(time_axis(2, 900)), ElementsAre("0", "5 min", "10 min", "15 min"));
  EXPECT_THAT(names_of(named_axis(0, 4, {"a", "b", "c", "d", "e"})), ElementsAre("a", "c", "e"));
}

TEST(Plot, ShowsALonePointAndLeavesGapsForWhatIsNoNumber) {
  const std::string markup = plot_markup({.series = {{"", {{0, 1}, {1, NAN}, {2, 3}}}}});
  EXPECT_EQ(occurrences(markup, "<circle"), 2);
  EXPECT_THAT(markup, ContainsRegex("d=\"M[0-9. ]+M[0-9. ]+\""));
  EXPECT_THAT(plot_markup({.series = {{"empty"}}}), HasSubstr("No measurements"));
}

TEST(Plot, HasFiniteCoordinatesForAnyValues) {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> values = {
      0, -3, 1, 1e99, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (const double x : values) {
    for (const double y : values) {
      const std::vector<Plot::Series> series = {{"one", {{x, y}}}, {"two", {{y, x}, {y, y}}}};
      for (const Plot& plot : {Plot{.series = series}, Plot{.x_names = {"a"}, .series = series}}) {
        EXPECT_THAT(plot_markup(plot), Not(ContainsRegex("nan|inf|[0-9]{5}"))) << x << " " << y;
      }
    }
  }
}

}  // namespace
}  // namespace sf::report::html
